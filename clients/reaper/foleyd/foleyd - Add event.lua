-- @noindex

local foleyd = dofile(debug.getinfo(1, "S").source:match("^@(.*[/\\])") .. "lib/foleyd.lua")

local cursor = math.max(reaper.GetCursorPositionEx(0), 0)
local text = foleyd.prompt("foleyd: add an event", "What is heard")
if text then foleyd.action("new_event", { text = text, spans = { foleyd.time_selection() or { cursor, cursor } } }) end
