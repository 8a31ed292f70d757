-- @noindex
-- Sending a request through the mailbox, without blocking REAPER's window.

local library, folder = ...
local json, replies = library("json"), library("replies")

-- `foleyd install` writes the settings. A ReaPack install has none, and uses the default home.
local function read_settings()
  local chunk = loadfile(folder .. "settings.lua", "t", {})
  if chunk then return chunk() end
  local system, user = reaper.GetOS(), os.getenv("HOME") or ""
  local data = system:match("^Win") and os.getenv("LOCALAPPDATA")
    or system:match("^Other") and (os.getenv("XDG_DATA_HOME") or user .. "/.local/share")
    or user .. "/Library/Application Support"
  return { mailbox = (os.getenv("FOLEYD_HOME") or data .. "/foleyd") .. "/mailbox" }
end

local post, settings, open_stem = {}, read_settings(), nil

local function write(path, text)
  local file = io.open(path .. ".part", "wb")
  if not file then error("the mailbox is missing. Run `foleyd daemon start` in a terminal", 0) end
  file:write(text)
  file:close()
  assert(os.rename(path .. ".part", path))
end

local function close_request()
  os.remove(open_stem .. ".request")
  os.remove(open_stem .. ".reply")
  open_stem = nil
end

-- Ending the script from the action list cancels its job. Older builds keep only one exit function.
reaper.atexit(function()
  if post.at_exit then post.at_exit() end
  if open_stem then
    write(open_stem .. ".cancel", "")
    close_request()
  end
end)

function post.send(request, pause)
  open_stem = settings.mailbox .. "/" .. reaper.genGuid(""):gsub("[{}]", "")
  write(open_stem .. ".request", json.encode(request))
  local ok, result = pcall(replies.await, open_stem, {
    now = reaper.time_precise,
    pause = pause,
    start_daemon = function() return settings.command and reaper.ExecProcess(settings.command, -1) ~= nil end,
  })
  close_request()
  if not ok then error(result, 0) end
  return result
end

return post
