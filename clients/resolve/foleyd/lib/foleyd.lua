-- What the menu scripts share. It needs no `io`, `require` or sockets, which the free edition lacks.

local folder, loaded = ..., {}

local function library(name)
  loaded[name] = loaded[name] or assert(loadfile(folder .. name .. ".lua"))(library)
  return loaded[name]
end

local apply, json, replies = library("apply"), library("json"), library("replies")
local settings, snapshot = library("settings"), library("snapshot")

local foleyd = { library = library }

local PREFERENCE = "Global.foleyd.Request"
local STATE = "^foleyd\n(.-)\n(.-)\n(.*)$"

local function percent_encoded(text)
  return (text:gsub("[^A-Za-z0-9._-]", function(byte) return string.format("%%%02X", byte:byte()) end))
end

local function new_name()
  return string.format("%d-%s", os.time(), (bmd.createuuid():gsub("[^%w-]", "")))
end

-- The request leaves in Fusion's preferences file, which the daemon watches.
function foleyd.ask(request)
  local app, name = fusion or resolve:Fusion(), new_name()
  local function save(text)
    app:SetPrefs(PREFERENCE, text)
    app:SavePrefs()
  end
  save("foleyd-request:" .. name .. ":" .. percent_encoded(json.encode(request)) .. ":end")
  local ok, result = pcall(replies.await, settings.mailbox .. "/" .. name, {
    now = bmd.gettime,
    pause = function() bmd.wait(0.03) end,
  })
  save("")
  if not ok then error(result, 0) end
  return result
end

-- One timeline marker holds what the timeline was last given, and shows the last message as its note.
local function read_state(timeline)
  local markers = timeline:GetMarkers() or {}
  for frame, marker in pairs(markers) do
    local stamp, skipped, project = (type(marker) == "table" and marker.customData or ""):match(STATE)
    if stamp then return { frame = frame, stamp = stamp, skipped = skipped, project = project } end
  end
  local frame = 0
  while markers[frame] do frame = frame + 1 end
  return { frame = frame, stamp = "", skipped = "", project = "" }
end

local function write_state(timeline, changes, colour, message)
  local state = read_state(timeline)
  for field, value in pairs(changes) do state[field] = value end
  local data = table.concat({ "foleyd", state.stamp, state.skipped, state.project }, "\n")
  timeline:DeleteMarkerAtFrame(state.frame)
  timeline:AddMarker(state.frame, colour, state.stamp == "" and "foleyd" or state.stamp, message, 1, data)
  print("foleyd: " .. message)
end

function foleyd.show(context, message)
  write_state(context.timeline, {}, "Blue", message)
end

local function describe(context, action, options)
  local timeline, state = context.timeline, read_state(context.timeline)
  local entries, tracks = snapshot.read(context)
  local export, skipped = new_name() .. ".otio", {}
  for event in state.skipped:gmatch("%S+") do skipped[#skipped + 1] = event end
  local exported = timeline:Export(settings.mailbox .. "/" .. export, resolve.EXPORT_OTIO, resolve.EXPORT_NONE)
  return {
    op = "host", action = action, project = state.project, skipped = skipped, export = exported and export or nil,
    spans = options.spans, selection = options.selection, text = options.text, playhead = options.playhead,
    abilities = {
      edits_in_place = false,
      names = context.has_names,
      levels = context.has_levels and { "gain_db", "pan", "fade_in", "fade_out" } or {},
    },
    snapshot = {
      name = timeline:GetName(), stamp = state.stamp, items = entries, tracks = tracks, rate = context.rate,
      start_frame = context.first_frame, drop_frame = timeline:GetStartTimecode():find(";") ~= nil,
    },
  }
end

function foleyd.request(context, action, options)
  local request = describe(context, action, options or {})
  local reply = foleyd.ask(request)
  local project = resolve:GetProjectManager():GetCurrentProject()
  if project:GetUniqueId() ~= context.project_id then error("another project was opened, so nothing was changed", 0) end
  -- Only the current timeline can be added to.
  local current = project:GetCurrentTimeline()
  local has_left = current and current:GetUniqueId() ~= context.timeline:GetUniqueId()
  if has_left and not project:SetCurrentTimeline(context.timeline) then error("the timeline is gone", 0) end
  local skipped = apply(context, reply.changes, request.snapshot.items)
  local state = { stamp = reply.stamp, skipped = table.concat(skipped, " "), project = reply.project }
  local waiting = #skipped > 0 and "; not yet updated, so sync again: " .. state.skipped or ""
  write_state(context.timeline, state, "Blue", replies.summary(reply) .. waiting)
  if has_left then project:SetCurrentTimeline(current) end
  return reply, skipped
end

-- Runs `work` on a timeline, by default the current one. Whatever it raises turns our marker red.
function foleyd.run(work, timeline)
  local project = resolve:GetProjectManager():GetCurrentProject()
  timeline = timeline or project:GetCurrentTimeline()
  if not timeline then return print("foleyd: open a timeline first") end
  local context = snapshot.context(project, timeline)
  context.project_id = project:GetUniqueId()
  local ok, problem = pcall(work, context)
  if not ok then write_state(timeline, {}, "Red", tostring(problem)) end
end

return foleyd
