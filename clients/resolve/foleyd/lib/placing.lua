-- Putting one file on the timeline, and checking that it landed. Resolve fails without saying so.

local placing = {}

local BIN = "foleyd"
local AUDIO_ONLY = 2

local function round(number) return math.floor(number + 0.5) end

local function portable(path) return (path:gsub("\\", "/")) end

-- A function from a path to its pool item, after importing those of `paths` that are not in our bin.
function placing.import(context, paths)
  local pool, bin = context.project:GetMediaPool(), nil
  local current = pool:GetCurrentFolder()
  for _, folder in ipairs(pool:GetRootFolder():GetSubFolderList()) do
    if folder:GetName() == BIN then bin = folder end
  end
  bin = bin or pool:AddSubFolder(pool:GetRootFolder(), BIN)
  local media, wanted = {}, {}
  local function note(clips)
    for _, clip in ipairs(clips or {}) do media[portable(clip:GetClipProperty("File Path"))] = clip end
  end
  note(bin:GetClipList())
  for path in pairs(paths) do wanted[#wanted + 1] = not media[portable(path)] and path or nil end
  pool:SetCurrentFolder(bin)
  if #wanted > 0 then note(pool:ImportMedia(wanted)) end
  pool:SetCurrentFolder(current)
  return function(path) return media[portable(path)] end
end

function placing.new_track(context, name, channels)
  local timeline = context.timeline
  if not timeline:AddTrack("audio", channels == 2 and "stereo" or "mono") then return nil end
  local index = timeline:GetTrackCount("audio")
  timeline:SetTrackName("audio", index, name)
  return index
end

-- The new item, or nil if it did not land exactly where it was asked to.
function placing.append(context, media, values, track)
  local timeline, media_rate = context.timeline, tonumber(media:GetClipProperty("FPS")) or context.rate
  if math.abs(media_rate - context.rate) < 0.01 then media_rate = context.rate end
  local frame = context.first_frame + round(values.start * context.rate)
  local length = round((values["end"] - values.start) * context.rate)
  local first = round(values.offset * media_rate)
  local last = first + math.ceil(length * media_rate / context.rate - 1e-6)
  -- Some versions count the end frame in.
  for _, end_frame in ipairs({ last, last - 1 }) do
    local item = (context.project:GetMediaPool():AppendToTimeline({ {
      mediaPoolItem = media, startFrame = first, endFrame = end_frame,
      mediaType = AUDIO_ONLY, trackIndex = track, recordFrame = frame,
    } }) or {})[1]
    local key = item and item:GetUniqueId()
    for _, listed in ipairs(key and key ~= "" and timeline:GetItemListInTrack("audio", track) or {}) do
      if listed:GetUniqueId() == key then
        if listed:GetStart(false) == frame and listed:GetDuration(false) == length then return listed end
        timeline:DeleteClips({ listed }, false)
      end
    end
  end
end

-- On the track that `values` names or, if that has no room after all, on a new one of the same name.
function placing.place(context, media, values)
  local timeline = context.timeline
  for index = 1, timeline:GetTrackCount("audio") do
    if timeline:GetTrackName("audio", index) == values.track and not timeline:GetIsTrackLocked("audio", index) then
      local item = placing.append(context, media, values, index)
      if item then return item end
    end
  end
  local track = placing.new_track(context, values.track, values.channels)
  local item = track and placing.append(context, media, values, track)
  if track and not item then timeline:DeleteTrack("audio", track) end
  return item
end

function placing.set(context, item, values)
  if values.name and context.has_names then item:SetName(values.name) end
  if values.muted ~= nil then item:SetClipEnabled(not values.muted) end
  if values.gain_db then item:SetProperties({ AudioVolumeEnabled = true, AudioVolume = values.gain_db }) end
  if values.pan then item:SetProperties({ AudioPanEnabled = true, AudioPan = values.pan * 100 }) end
  if values.fade_in or values.fade_out then
    local fades = item:GetFades()
    item:SetFades({
      FadeIn = values.fade_in and round(values.fade_in * context.rate) or fades.FadeIn,
      FadeOut = values.fade_out and round(values.fade_out * context.rate) or fades.FadeOut,
    })
  end
end

return placing
