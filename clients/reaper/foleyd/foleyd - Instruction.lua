-- @noindex

local foleyd = dofile(debug.getinfo(1, "S").source:match("^@(.*[/\\])") .. "lib/foleyd.lua")

local text = foleyd.prompt("foleyd: instruction", "What should change")
if text then foleyd.action("instruct", { text = text, selection = foleyd.selection() }) end
