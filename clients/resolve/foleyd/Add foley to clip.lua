local folder = "@FOLEYD_LIBRARY@"
local foleyd = assert(loadfile(folder .. "foleyd.lua"))(folder)

foleyd.run(function(context)
  local clip = context.timeline:GetCurrentVideoItem() or error("put the playhead on a clip first", 0)
  local function seconds(frame) return (frame - context.first_frame) / context.rate end
  foleyd.request(context, "add", { spans = { { seconds(clip:GetStart(false)), seconds(clip:GetEnd(false)) } } })
end)
