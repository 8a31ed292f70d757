local folder = "@FOLEYD_LIBRARY@"
local foleyd = assert(loadfile(folder .. "foleyd.lua"))(folder)

-- Of the selected items or, with none, of those under the playhead.
foleyd.run(function(context)
  foleyd.request(context, "retake", {
    selection = foleyd.library("snapshot").selection(context),
    playhead = context.timeline:GetCurrentTimecode(),
  })
end)
