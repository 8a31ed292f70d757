-- @noindex
-- Waiting for the daemon's answer in the mailbox. For Lua 5.1 to 5.4.

local replies = {}

-- With an empty environment, nothing in the file can be more than data.
local function read(path)
  local chunk = loadfile(path, "t", {})
  if not chunk then return nil end
  if setfenv then setfenv(chunk, {}) end
  local ok, data = pcall(chunk)
  return ok and type(data) == "table" and data or nil
end

-- Returns the request's result, or raises the cause. `host.pause(progress)` lets a moment pass, and
-- `host.start_daemon()`, if the host can, is called once the daemon has been silent for a second.
function replies.await(stem, host)
  local heard_at, beat, started = host.now(), nil, false
  while true do
    local reply = read(stem .. ".reply")
    if reply then
      if reply.status ~= "done" then error(reply.message, 0) end
      return reply.result
    end
    local progress = read(stem .. ".progress")
    if progress and progress.beat ~= beat then heard_at, beat = host.now(), progress.beat end
    local silent = host.now() - heard_at
    if silent > 1 and not started then started = host.start_daemon and host.start_daemon() end
    if silent > (started and 60 or 8) then
      error("the daemon does not answer. Run `foleyd daemon start` in a terminal, and try again", 0)
    end
    host.pause(progress)
  end
end

function replies.summary(result)
  local counts = string.format("%d changed, %d synthesized", #result.changed, #result.synthesized)
  return #result.notes == 0 and counts or counts .. "; " .. table.concat(result.notes, "; ")
end

-- True if two readings of an item are the same, so that the editor has not touched it in between.
function replies.untouched(sent, now)
  if not (sent and now) then return false end
  for field, value in pairs(sent) do
    if type(value) ~= "table" and field ~= "layer" and now[field] ~= value then return false end
  end
  return true
end

return replies
