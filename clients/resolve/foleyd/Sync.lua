local folder = "@FOLEYD_LIBRARY@"
local foleyd = assert(loadfile(folder .. "foleyd.lua"))(folder)

foleyd.run(function(context) foleyd.request(context, "sync") end)
