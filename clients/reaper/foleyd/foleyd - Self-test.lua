-- @noindex

local foleyd = dofile(debug.getinfo(1, "S").source:match("^@(.*[/\\])") .. "lib/foleyd.lua")

local NEW_PROJECT_TAB = 41929 -- ignoring the default template
local snapshot = foleyd.library("snapshot")

foleyd.run(function()
  local before = reaper.EnumProjects(-1)
  reaper.Main_OnCommand(NEW_PROJECT_TAB, 0)
  local project = reaper.EnumProjects(-1)
  if project == before then error("a scratch tab could not be opened", 0) end
  local report = foleyd.library("self_test")("REAPER " .. reaper.GetAppVersion() .. ", " .. _VERSION, {
    request = foleyd.request,
    items = function() return snapshot.items(project, coroutine.yield) end,
    edit = function()
      local item = reaper.GetMediaItem(project, 0)
      reaper.SetMediaItemInfo_Value(item, "D_POSITION", reaper.GetMediaItemInfo_Value(item, "D_POSITION") + 0.25)
    end,
  })
  reaper.ShowConsoleMsg(report)
  local saved = foleyd.ask({ op = "host", action = "self_test", text = report, snapshot = { items = {} } })
  reaper.ShowConsoleMsg(saved.notes[1] .. "\nClose the scratch tab without saving.\n")
end)
