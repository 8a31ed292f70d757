local folder = "@FOLEYD_LIBRARY@"
local foleyd = assert(loadfile(folder .. "foleyd.lua"))(folder)

foleyd.run(function(context)
  local marked = context.timeline:GetMarkInOut() or {}
  local marks = marked.video or marked.audio or {}
  if not (marks["in"] and marks.out) then error("mark an in and an out point first", 0) end
  foleyd.request(context, "add", { spans = { { marks["in"] / context.rate, (marks.out + 1) / context.rate } } })
end)
