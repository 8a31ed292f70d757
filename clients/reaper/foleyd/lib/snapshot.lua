-- @noindex
-- Reading a project's items. The daemon decides which are ours and what has changed.

local snapshot = {}

local ITEMS_BETWEEN_PAUSES = 150
local NOT_SOUND = { MIDI = true, MIDIPOOL = true, EMPTY = true, CLICK = true, LTC = true, VIDEOEFFECT = true }

local function text(get, owner, key)
  local _, value = get(owner, key, "", false)
  return value
end

function snapshot.track_name(track)
  return text(reaper.GetSetMediaTrackInfo_String, track, "P_NAME")
end

function snapshot.key(item)
  return text(reaper.GetSetMediaItemInfo_String, item, "GUID")
end

-- Without "preserve pitch", a take's rate transposes it too.
function snapshot.varispeed(take)
  if reaper.GetMediaItemTakeInfo_Value(take, "B_PPITCH") ~= 0 then return 0 end
  return 12 * math.log(reaper.GetMediaItemTakeInfo_Value(take, "D_PLAYRATE"), 2)
end

local function is_muted(track)
  return track ~= nil
    and (reaper.GetMediaTrackInfo_Value(track, "B_MUTE") ~= 0 or is_muted(reaper.GetParentTrack(track)))
end

local function unheard(take, track)
  local found = {}
  local function note(what, is_present) found[#found + 1] = is_present and what or nil end
  note("track faders",
    reaper.GetMediaTrackInfo_Value(track, "D_VOL") ~= 1 or reaper.GetMediaTrackInfo_Value(track, "D_PAN") ~= 0)
  note("effects", reaper.TakeFX_GetCount(take) + reaper.TrackFX_GetCount(track) > 0)
  note("keyframes", reaper.CountTakeEnvelopes(take) + reaper.CountTrackEnvelopes(track) > 0)
  note("stretch markers", reaper.GetTakeNumStretchMarkers(take) > 0)
  return found
end

-- Nil for an item with no take.
function snapshot.item(item)
  local take = reaper.GetActiveTake(item)
  if not take then return nil end
  local function of_item(key) return reaper.GetMediaItemInfo_Value(item, key) end
  local function of_take(key) return reaper.GetMediaItemTakeInfo_Value(take, key) end
  local track, length = reaper.GetMediaItemTrack(item), of_item("D_LENGTH")
  local source, offset, rate = reaper.GetMediaItemTake_Source(take), of_take("D_STARTOFFS"), of_take("D_PLAYRATE")
  while reaper.GetMediaSourceParent(source) do
    local _, section_start, section_length, reversed = reaper.PCM_Source_GetSectionInfo(source)
    if reversed then offset, rate = section_length - offset - length * math.abs(rate), -rate end
    offset, source = offset + section_start, reaper.GetMediaSourceParent(source)
  end
  local kind = reaper.GetMediaSourceType(source)
  local volume = math.abs(of_item("D_VOL") * of_take("D_VOL"))
  return {
    kind = kind == "VIDEO" and "video" or NOT_SOUND[kind] and "other" or "audio",
    key = snapshot.key(item),
    tag = text(reaper.GetSetMediaItemInfo_String, item, "P_EXT:foleyd"),
    track = snapshot.track_name(track),
    layer = -reaper.GetMediaTrackInfo_Value(track, "IP_TRACKNUMBER"),
    name = text(reaper.GetSetMediaItemTakeInfo_String, take, "P_NAME"),
    path = reaper.GetMediaSourceFileName(source),
    start = of_item("D_POSITION"),
    ["end"] = of_item("D_POSITION") + length,
    offset = offset,
    rate = rate,
    gain_db = 20 * math.log(math.max(volume, 1e-9), 10),
    pan = of_take("D_PAN"),
    pitch = of_take("D_PITCH") + snapshot.varispeed(take),
    fade_in = of_item("D_FADEINLEN"),
    fade_out = of_item("D_FADEOUTLEN"),
    muted = of_item("B_MUTE_ACTUAL") ~= 0 or is_muted(track),
    locked = of_item("C_LOCK") % 2 == 1,
    unheard = unheard(take, track),
  }
end

-- Reads in slices with `pause` between them, and starts again if the project changes meanwhile.
function snapshot.items(project, pause)
  local state, items = reaper.GetProjectStateChangeCount(project), {}
  for index = 0, reaper.CountMediaItems(project) - 1 do
    items[#items + 1] = snapshot.item(reaper.GetMediaItem(project, index))
    if index % ITEMS_BETWEEN_PAUSES == ITEMS_BETWEEN_PAUSES - 1 then
      pause()
      if reaper.GetProjectStateChangeCount(project) ~= state then return snapshot.items(project, pause) end
    end
  end
  return items
end

return snapshot
