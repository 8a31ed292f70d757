-- Making the daemon's changes. Resolve cannot move or trim an item, so one is replaced instead,
-- and only after its replacement has been seen to land on a scratch track.

local library = ...
local placing, replies, snapshot = library("placing"), library("replies"), library("snapshot")

local GAP, GAP_COLOUR = "foleyd gap", "Pink"

local function dressing_of(item)
  local dressing = { colour = item:GetClipColor(), enabled = item:GetClipEnabled(), markers = {} }
  for frame, marker in pairs(item:GetMarkers() or {}) do
    if type(marker) == "table" and marker.customData == GAP then
      dressing.colour = dressing.colour ~= GAP_COLOUR and dressing.colour or ""
    elseif type(marker) == "table" then
      dressing.markers[frame] = marker
    end
  end
  return dressing
end

local function dress(context, item, dressing, values)
  if dressing then
    item:SetClipEnabled(dressing.enabled)
    if dressing.colour ~= "" then item:SetClipColor(dressing.colour) end
    for frame, marker in pairs(dressing.markers) do
      item:AddMarker(frame, marker.color, marker.name, marker.note, marker.duration, marker.customData)
    end
  end
  if values.remark and values.remark ~= "" then
    item:SetClipColor(GAP_COLOUR)
    item:AddMarker(item:GetLeftOffset(false), "Red", "Silent", values.remark, 1, GAP)
  end
  placing.set(context, item, values)
end

-- The changes whose items the editor has not touched, and whose replacements can be placed.
local function verified(context, changes, is_untouched, media)
  local ready, scratch = {}, nil
  for _, change in ipairs(changes) do
    local is_ready = true
    for _, step in ipairs(change.steps) do
      local path = step.values.path
      is_ready = is_ready and (step.key == "" or is_untouched(step.key)) and (not path or media(path) ~= nil)
      if is_ready and step["do"] == "replace" then
        scratch = scratch or placing.new_track(context, "foleyd scratch", 2)
        local trial = scratch and placing.append(context, media(path), step.values, scratch)
        is_ready = trial and context.timeline:DeleteClips({ trial }, false)
      end
    end
    ready[#ready + 1] = is_ready and change or nil
  end
  if scratch then context.timeline:DeleteTrack("audio", scratch) end
  return ready
end

-- Places all of a change's new items or, failing that, none, and puts the old ones back.
local function complete(context, change, media, former)
  local placed = {}
  for _, step in ipairs(change.steps) do
    if step.values.path then
      local item = placing.place(context, media(step.values.path), step.values)
      if not item then
        if #placed > 0 then context.timeline:DeleteClips(placed, false) end
        for _, undone in ipairs(change.steps) do
          local old = former[undone.key]
          local restored = old and placing.place(context, old.media, old.entry)
          if restored then dress(context, restored, old.dressing, old.entry) end
        end
        return false
      end
      placed[#placed + 1] = item
      dress(context, item, former[step.key] and former[step.key].dressing, step.values)
    end
  end
  return true
end

-- Returns the events whose changes were not made.
return function(context, changes, sent_entries)
  if #changes == 0 then return {} end
  local entries, _, handles = snapshot.read(context)
  local sent, now, paths = {}, {}, {}
  for _, entry in ipairs(sent_entries) do sent[entry.key] = entry end
  for _, entry in ipairs(entries) do now[entry.key] = entry end
  for _, change in ipairs(changes) do
    for _, step in ipairs(change.steps) do
      if step.values.path then paths[step.values.path] = true end
    end
  end
  -- The Fairlight page refuses to delete.
  local page = resolve:GetCurrentPage()
  if page ~= "edit" then resolve:OpenPage("edit") end
  local media = placing.import(context, paths)
  local ready = verified(context, changes, function(key) return replies.untouched(sent[key], now[key]) end, media)
  local former, leaving, made, skipped = {}, {}, {}, {}
  for _, change in ipairs(ready) do
    for _, step in ipairs(change.steps) do
      local item = handles[step.key]
      if item and step["do"] ~= "set" then
        former[step.key] = { media = item:GetMediaPoolItem(), entry = now[step.key], dressing = dressing_of(item) }
        leaving[#leaving + 1] = item
      end
    end
  end
  if #leaving > 0 and not context.timeline:DeleteClips(leaving, false) then ready = {} end
  for _, change in ipairs(ready) do
    made[change.event] = complete(context, change, media, former)
    for _, step in ipairs(made[change.event] and change.steps or {}) do
      if step["do"] == "set" then placing.set(context, handles[step.key], step.values) end
    end
  end
  if page and page ~= "edit" then resolve:OpenPage(page) end
  for _, change in ipairs(changes) do skipped[#skipped + 1] = not made[change.event] and change.event or nil end
  return skipped
end
