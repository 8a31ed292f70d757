-- Reading a timeline's items. Lists from Resolve carry an extra key, so they are walked by index.

local snapshot = {}

local CHANNELS = { mono = 1, stereo = 2 }

-- What the other functions need to know of the timeline and of this version of Resolve.
function snapshot.context(project, timeline)
  local version = resolve:GetVersion()
  local number = version[1] * 100 + version[2]
  local setting = tostring(timeline:GetSetting("timelineFrameRate"))
  local rate = tonumber(setting:match("[%d.]+"))
  return {
    project = project,
    timeline = timeline,
    rate = rate % 1 == 0 and rate or math.ceil(rate) / 1.001,
    first_frame = timeline:GetStartFrame(),
    has_names = number >= 2002,
    has_levels = number >= 2101,
    has_selection = number * 100 + version[3] >= 210004,
  }
end

-- The keys of the selected items. Earlier versions do not tell.
function snapshot.selection(context)
  local keys = {}
  for index, item in ipairs(context.has_selection and context.timeline:GetSelectedClips() or {}) do
    keys[index] = item:GetUniqueId()
  end
  return keys
end

local function read_levels(entry, item, rate)
  local properties, fades = item:GetProperties(), item:GetFades()
  entry.gain_db = properties.AudioVolumeEnabled == false and 0 or properties.AudioVolume
  entry.pan = properties.AudioPanEnabled == false and 0 or properties.AudioPan and properties.AudioPan / 100
  entry.fade_in, entry.fade_out = fades.FadeIn / rate, fades.FadeOut / rate
end

local function read_item(context, item, kind, track)
  local media = item:GetMediaPoolItem()
  local path = media and media:GetClipProperty("File Path") or ""
  local speed = context.has_levels and media and item:GetSpeed()
  local entry = {
    kind = path == "" and "other" or kind,
    key = item:GetUniqueId(),
    track = track.name,
    layer = track.index,
    name = item:GetName(),
    path = path,
    start = (item:GetStart(true) - context.first_frame) / context.rate,
    ["end"] = (item:GetEnd(true) - context.first_frame) / context.rate,
    rate = speed and speed.Percentage / 100 or 1,
    muted = not (track.enabled and item:GetClipEnabled()),
    locked = track.locked,
  }
  entry.offset = (item:GetLeftOffset(true) or 0) / context.rate * math.abs(entry.rate)
  if entry.kind == "audio" and context.has_levels then read_levels(entry, item, context.rate) end
  return entry
end

-- Returns the items as the daemon is sent them, the audio tracks, and Resolve's own items by key.
function snapshot.read(context)
  local timeline, entries, tracks, handles = context.timeline, {}, {}, {}
  for _, kind in ipairs({ "video", "audio" }) do
    for index = 1, timeline:GetTrackCount(kind) do
      local track = {
        index = index,
        name = timeline:GetTrackName(kind, index),
        enabled = timeline:GetIsTrackEnabled(kind, index),
        locked = timeline:GetIsTrackLocked(kind, index),
      }
      if kind == "audio" then
        local channels = CHANNELS[timeline:GetTrackSubType(kind, index)] or 0
        tracks[index] = { name = track.name, locked = track.locked, channels = channels }
      end
      for _, item in ipairs(timeline:GetItemListInTrack(kind, index) or {}) do
        local entry = read_item(context, item, kind, track)
        entries[#entries + 1], handles[entry.key] = entry, item
      end
    end
  end
  return entries, tracks, handles
end

return snapshot
