-- @noindex

local foleyd = dofile(debug.getinfo(1, "S").source:match("^@(.*[/\\])") .. "lib/foleyd.lua")

local spans = {}
for _, item in ipairs(foleyd.selected()) do
  if item.kind == "video" then spans[#spans + 1] = { math.max(item.start, 0), item["end"] } end
end
-- With neither video items nor a time selected, no spans means the whole picture.
foleyd.action("add", { spans = #spans > 0 and spans or { foleyd.time_selection() } })
