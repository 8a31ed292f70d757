-- @noindex

local foleyd = dofile(debug.getinfo(1, "S").source:match("^@(.*[/\\])") .. "lib/foleyd.lua")

local SETTLE_SECONDS, ASK_SECONDS, RETRY_SECONDS = 0.15, 1, 10
local END_ON_RELAUNCH, TOGGLE_ON, TOGGLE_OFF = 1, 4, 8

if reaper.set_action_options then
  reaper.set_action_options(END_ON_RELAUNCH | TOGGLE_ON)
  foleyd.library("post").at_exit = function() reaper.set_action_options(TOGGLE_OFF) end
end

local function wait(seconds)
  local finish = reaper.time_precise() + seconds
  repeat coroutine.yield() until reaper.time_precise() >= finish
end

local function state()
  local project = reaper.EnumProjects(-1)
  return tostring(project) .. " " .. reaper.GetProjectStateChangeCount(project), project
end

local synced_state, synced_revision, asked_at = nil, nil, 0

local function sync_if_needed()
  local before = state()
  wait(SETTLE_SECONDS)
  local now, project = state()
  -- After an undo the editor may undo further or redo, and a change of ours would spoil both.
  if now ~= before or foleyd.folder(project) == "" or reaper.Undo_CanRedo2(project) then return end
  if now == synced_state then
    if reaper.time_precise() - asked_at < ASK_SECONDS then return end
    asked_at = reaper.time_precise()
    local shown = foleyd.ask({ op = "show", project = foleyd.folder(project), wait = false, with_plan = false })
    if shown.revision == synced_revision or state() ~= now then return end
  end
  -- Whatever changes from here on, by us or by the editor, brings another sync.
  synced_state = now
  synced_revision = foleyd.request("sync", { keep_redo = true }).revision
end

foleyd.run(function()
  while true do
    local ok, problem = pcall(sync_if_needed)
    if not ok then
      foleyd.status(tostring(problem))
      synced_state = nil
      wait(RETRY_SECONDS)
    end
  end
end)
