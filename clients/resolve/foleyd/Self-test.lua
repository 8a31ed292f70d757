local folder = "@FOLEYD_LIBRARY@"
local foleyd = assert(loadfile(folder .. "foleyd.lua"))(folder)

local project = resolve:GetProjectManager():GetCurrentProject()
local scratch = project:GetMediaPool():CreateEmptyTimeline("foleyd self-test " .. os.time())
if not (scratch and project:SetCurrentTimeline(scratch)) then
  return foleyd.run(function() error("a scratch timeline could not be made", 0) end)
end

foleyd.run(function(context)
  local snapshot = foleyd.library("snapshot")
  local report = foleyd.library("self_test")(resolve:GetProductName() .. " " .. resolve:GetVersionString(), {
    request = function(action, options) return foleyd.request(context, action, options) end,
    items = function() return (snapshot.read(context)) end,
    edit = function(entry) select(3, snapshot.read(context))[entry.key]:SetClipEnabled(false) end,
  })
  local saved = foleyd.ask({ op = "host", action = "self_test", text = report, snapshot = { items = {} } })
  foleyd.show(context, report .. saved.notes[1])
end, scratch)
