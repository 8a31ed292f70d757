-- @noindex
-- Making the daemon's changes in the active project, as one undo step.

local library = ...
local replies, snapshot = library("replies"), library("snapshot")

local apply = {}

local GAP_NOTE = "^Silent:"
local CUSTOM_COLOUR = 0x1000000

local function track_named(project, name)
  local count = reaper.CountTracks(project)
  for index = 0, count - 1 do
    local track = reaper.GetTrack(project, index)
    if snapshot.track_name(track) == name then return track end
  end
  reaper.InsertTrackAtIndex(count, false)
  local track = reaper.GetTrack(project, count)
  reaper.GetSetMediaTrackInfo_String(track, "P_NAME", name, true)
  return track
end

local function add_take(item)
  local old, take = reaper.GetActiveTake(item), reaper.AddTakeToMediaItem(item)
  if old then
    for _, key in ipairs({ "D_VOL", "D_PAN", "D_PITCH", "D_PLAYRATE", "B_PPITCH" }) do
      reaper.SetMediaItemTakeInfo_Value(take, key, reaper.GetMediaItemTakeInfo_Value(old, key))
    end
    local _, name = reaper.GetSetMediaItemTakeInfo_String(old, "P_NAME", "", false)
    reaper.GetSetMediaItemTakeInfo_String(take, "P_NAME", name, true)
  end
  reaper.SetActiveTake(take)
end

local function mark_gap(item, remark)
  local _, notes = reaper.GetSetMediaItemInfo_String(item, "P_NOTES", "", false)
  if notes:match(GAP_NOTE) or (notes == "" and remark ~= "") then
    reaper.GetSetMediaItemInfo_String(item, "P_NOTES", remark, true)
    local colour = remark == "" and 0 or reaper.ColorToNative(220, 60, 60) | CUSTOM_COLOUR
    reaper.SetMediaItemInfo_Value(item, "I_CUSTOMCOLOR", colour)
  end
end

local function set(project, item, values, source)
  local take = reaper.GetActiveTake(item)
  local function on_item(key, value) if value then reaper.SetMediaItemInfo_Value(item, key, value) end end
  local function on_take(key, value) if value then reaper.SetMediaItemTakeInfo_Value(take, key, value) end end
  if source then
    local old = reaper.GetMediaItemTake_Source(take)
    reaper.SetMediaItemTake_Source(take, source)
    if old then reaper.PCM_Source_Destroy(old) end
    mark_gap(item, values.remark)
  end
  local pitch = values.pitch or reaper.GetMediaItemTakeInfo_Value(take, "D_PITCH") + snapshot.varispeed(take)
  if values.start then
    -- The other takes keep their hits on the same spot.
    for index = 0, reaper.CountTakes(item) - 1 do
      local other = reaper.GetTake(item, index)
      if other and values.trim then
        local offset = reaper.GetMediaItemTakeInfo_Value(other, "D_STARTOFFS")
        reaper.SetMediaItemTakeInfo_Value(other, "D_STARTOFFS", offset + values.trim)
      end
    end
    on_item("D_POSITION", values.start)
    on_item("D_LENGTH", values["end"] - values.start)
    on_item("D_SNAPOFFSET", values.sync_point)
    on_take("D_STARTOFFS", values.offset)
    on_take("D_PLAYRATE", values.rate)
  end
  if values.gain_db then
    if reaper.GetMediaItemTakeInfo_Value(take, "D_VOL") == 0 then on_take("D_VOL", 1) end
    on_item("D_VOL", 10 ^ (values.gain_db / 20) / math.abs(reaper.GetMediaItemTakeInfo_Value(take, "D_VOL")))
  end
  on_take("D_PAN", values.pan)
  on_take("D_PITCH", pitch - snapshot.varispeed(take))
  on_item("D_FADEINLEN", values.fade_in)
  on_item("D_FADEOUTLEN", values.fade_out)
  if values.muted ~= nil then on_item("B_MUTE_ACTUAL", values.muted and 1 or 0) end
  if values.name then reaper.GetSetMediaItemTakeInfo_String(take, "P_NAME", values.name, true) end
  if values.tag then reaper.GetSetMediaItemInfo_String(item, "P_EXT:foleyd", values.tag, true) end
  if values.track then reaper.MoveMediaItemToTrack(item, track_named(project, values.track)) end
  reaper.UpdateItemInProject(item)
end

local function take_step(project, step, item, source)
  if step["do"] == "remove" then
    reaper.DeleteTrackMediaItem(reaper.GetMediaItemTrack(item), item)
    return nil
  elseif step["do"] == "add" then
    item = reaper.AddMediaItemToTrack(track_named(project, step.values.track))
    reaper.SetMediaItemInfo_Value(item, "B_LOOPSRC", 0)
  end
  if step["do"] ~= "set" then add_take(item) end
  set(project, item, step.values, source)
  return source and reaper.GetActiveTake(item)
end

-- The sources that a change needs, or nil if one cannot be opened or the editor has touched an item.
local function prepare(change, items, sent)
  local sources, is_ready = {}, true
  for index, step in ipairs(change.steps) do
    local item = items[step.key]
    if step.key ~= "" and not replies.untouched(sent[step.key], item and snapshot.item(item)) then
      is_ready = false
    elseif step.values.path then
      sources[index] = reaper.PCM_Source_CreateFromFile(step.values.path)
      is_ready = is_ready and sources[index] ~= nil
    end
  end
  if is_ready then return sources end
  for _, source in pairs(sources) do reaper.PCM_Source_Destroy(source) end
end

-- Returns the events that were skipped, the takes that need peaks, and any error.
function apply.changes(project, changes, sent_items, label)
  local items, sent, new_takes, made = {}, {}, {}, {}
  if #changes == 0 then return {}, {} end
  for _, entry in ipairs(sent_items) do sent[entry.key] = entry end
  for index = 0, reaper.CountMediaItems(project) - 1 do
    local item = reaper.GetMediaItem(project, index)
    items[snapshot.key(item)] = item
  end
  reaper.Undo_BeginBlock2(project)
  reaper.PreventUIRefresh(1)
  local _, problem = pcall(function()
    for _, change in ipairs(changes) do
      local sources = prepare(change, items, sent)
      for index, step in ipairs(sources and change.steps or {}) do
        new_takes[#new_takes + 1] = take_step(project, step, items[step.key], sources[index])
      end
      made[change.event] = sources ~= nil
    end
  end)
  reaper.PreventUIRefresh(-1)
  reaper.Undo_EndBlock2(project, label, -1)
  reaper.UpdateArrange()
  local skipped = {}
  for _, change in ipairs(changes) do skipped[#skipped + 1] = not made[change.event] and change.event or nil end
  return skipped, new_takes, problem
end

function apply.build_peaks(project, takes, pause)
  local paused_at = reaper.time_precise()
  for _, take in ipairs(takes) do
    if reaper.ValidatePtr2(project, take, "MediaItem_Take*") then
      local source = reaper.GetMediaItemTake_Source(take)
      if reaper.PCM_Source_BuildPeaks(source, 0) ~= 0 then
        repeat until reaper.PCM_Source_BuildPeaks(source, 1) == 0
        reaper.PCM_Source_BuildPeaks(source, 2)
      end
    end
    if reaper.time_precise() - paused_at > 0.02 then
      pause()
      paused_at = reaper.time_precise()
    end
  end
  if #takes > 0 then reaper.UpdateArrange() end
end

return apply
