-- @noindex
-- foleyd for ReaScript. docs/reaper.md describes these functions.

local folder, loaded = debug.getinfo(1, "S").source:match("^@(.*[/\\])"), {}

local function library(name)
  loaded[name] = loaded[name] or assert(loadfile(folder .. name .. ".lua"))(library, folder)
  return loaded[name]
end

local apply, post, replies, snapshot = library("apply"), library("post"), library("replies"), library("snapshot")

local foleyd = { library = library }

local SECTION = "foleyd"
local BUSY_SECONDS = 10

local function kept(project, key)
  local _, value = reaper.GetProjExtState(project, SECTION, key)
  return value
end

function foleyd.folder(project)
  return kept(project, "folder")
end

function foleyd.status(text)
  reaper.Help_Set("foleyd: " .. text, false)
end

-- Runs `work` a slice at a time. Whatever it raises is shown in a message box.
function foleyd.run(work)
  local routine = coroutine.create(work)
  local function resume()
    local ok, problem = coroutine.resume(routine)
    if not ok then
      reaper.ShowMessageBox(tostring(problem), "foleyd", 0)
    elseif coroutine.status(routine) ~= "dead" then
      reaper.defer(resume)
    end
  end
  resume()
end

function foleyd.ask(request)
  return post.send(request, function() coroutine.yield() end)
end

local function exchange(project, action, options, pause)
  local rate, drop_frame = reaper.TimeMap_curFrameRate(project)
  local _, document = reaper.EnumProjects(-1)
  -- Opening another file reuses the tab's handle, but replaces this token.
  local token, skipped = reaper.genGuid(""), {}
  reaper.SetProjExtState(project, SECTION, "token", token)
  for event in kept(project, "skipped"):gmatch("%S+") do skipped[#skipped + 1] = event end
  local items = snapshot.items(project, pause)
  local reply = post.send({
    op = "host", action = action, project = foleyd.folder(project), document = document, skipped = skipped,
    spans = options.spans, selection = options.selection, text = options.text,
    snapshot = {
      stamp = kept(project, "stamp"), items = items, rate = rate, drop_frame = drop_frame,
      start_frame = math.floor(reaper.GetProjectTimeOffset(project, false) * rate + 0.5),
    },
  }, pause)
  -- Tracks can only be added to the active tab.
  while reaper.EnumProjects(-1) ~= project do pause() end
  if kept(project, "token") ~= token then error("another project was opened, so nothing was changed", 0) end
  if options.keep_redo and reaper.Undo_CanRedo2(project) then return reply, {} end
  local not_made, takes, problem = apply.changes(project, reply.changes, items, "foleyd: " .. action:gsub("_", " "))
  if reply.stamp ~= kept(project, "stamp") then reaper.MarkProjectDirty(project) end
  reaper.SetProjExtState(project, SECTION, "stamp", reply.stamp)
  reaper.SetProjExtState(project, SECTION, "folder", reply.project)
  reaper.SetProjExtState(project, SECTION, "skipped", table.concat(not_made, " "))
  if problem then error(problem, 0) end
  apply.build_peaks(project, takes, pause)
  return reply, not_made
end

-- Syncs the active project and does an action. Call it inside `foleyd.run`.
function foleyd.request(action, options)
  local project = reaper.EnumProjects(-1)
  -- Each script is a Lua of its own, so they take turns through REAPER's shared state.
  local busy = "busy " .. tostring(project)
  local function check_open()
    if not reaper.ValidatePtr2(0, project, "ReaProject*") then error("the project was closed", 0) end
  end
  while reaper.EnumProjects(-1) ~= project
    or reaper.time_precise() < (tonumber(reaper.GetExtState(SECTION, busy)) or 0) do
    coroutine.yield()
    check_open()
  end
  local function hold() reaper.SetExtState(SECTION, busy, tostring(reaper.time_precise() + BUSY_SECONDS), false) end
  hold()
  local ok, reply, skipped = pcall(exchange, project, action, options or {}, function(progress)
    if progress then foleyd.status(string.format("%s, %.0f%%", progress.stage, progress.fraction * 100)) end
    hold()
    coroutine.yield()
    check_open()
  end)
  reaper.DeleteExtState(SECTION, busy, false)
  if not ok then error(reply, 0) end
  foleyd.status(replies.summary(reply))
  return reply, skipped
end

-- A whole action: the request, and the daemon's notes in the console.
function foleyd.action(action, options)
  foleyd.run(function()
    local reply = foleyd.request(action, options)
    for _, note in ipairs(reply.notes) do reaper.ShowConsoleMsg("foleyd: " .. note .. "\n") end
  end)
end

-- The selected items, as the daemon is sent them.
function foleyd.selected()
  local items = {}
  for index = 0, reaper.CountSelectedMediaItems(0) - 1 do
    items[#items + 1] = snapshot.item(reaper.GetSelectedMediaItem(0, index))
  end
  return items
end

function foleyd.selection()
  local keys = {}
  for index, item in ipairs(foleyd.selected()) do keys[index] = item.key end
  return keys
end

function foleyd.time_selection()
  local start, finish = reaper.GetSet_LoopTimeRange2(0, false, false, 0, 0, false)
  return finish > start and { math.max(start, 0), finish } or nil
end

-- One field, taken whole, so that a comma is just a comma. Nil if cancelled or blank.
function foleyd.prompt(title, caption)
  local ok, text = reaper.GetUserInputs(title, 1, caption .. ",extrawidth=300,separator=\n", "")
  return ok and text:match("%S") and text or nil
end

return foleyd
