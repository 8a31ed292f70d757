local folder = "@FOLEYD_LIBRARY@"
local foleyd = assert(loadfile(folder .. "foleyd.lua"))(folder)

-- The free edition has no script windows, so the words come from a marker: "foleyd: make this metallic".
local PREFIX = "^%s*[Ff]oleyd:%s*(%S.*)$"

foleyd.run(function(context)
  local found = {}
  for frame, marker in pairs(context.timeline:GetMarkers() or {}) do
    local text = type(marker) == "table" and (marker.name:match(PREFIX) or marker.note:match(PREFIX))
    if text then found[#found + 1] = { frame = frame, length = marker.duration, text = text } end
  end
  if #found == 0 then error('add a timeline marker named "foleyd: " and your instruction first', 0) end
  table.sort(found, function(first, second) return first.frame < second.frame end)
  for _, marker in ipairs(found) do
    local span = { marker.frame / context.rate, (marker.frame + marker.length) / context.rate }
    foleyd.request(context, "instruct", { text = marker.text, spans = { span } })
    context.timeline:DeleteMarkerAtFrame(marker.frame)
  end
end)
