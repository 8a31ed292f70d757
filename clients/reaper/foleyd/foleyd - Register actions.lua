-- @description foleyd: foley that an editor can edit
-- @version 0.1.0
-- @author The foleyd contributors
-- @about
--   Adds a named item for each sounding event in a video, and remakes only the ones that you change.
--   Needs the foleyd daemon on this machine. ReaPack registers the actions itself; after
--   `foleyd install reaper`, run this script once.
-- @provides
--   [main] foleyd - Add foley.lua
--   [main] foleyd - Add event.lua
--   [main] foleyd - Another take.lua
--   [main] foleyd - Instruction.lua
--   [main] foleyd - Live sync.lua
--   [main] foleyd - Self-test.lua
--   [main] foleyd - Sync now.lua
--   [nomain] lib/*.lua
--   [nomain] ../../lua/*.lua > lib/

local folder, this_script = debug.getinfo(1, "S").source:match("^@(.*[/\\])(.*)$")
local MAIN_SECTION = 0

reaper.EnumerateFiles(folder, -1)
local index, count = 0, 0
for name in function() index = index + 1; return reaper.EnumerateFiles(folder, index - 1) end do
  if name:match("^foleyd %- .*%.lua$") and name ~= this_script then
    if reaper.AddRemoveReaScript(true, MAIN_SECTION, folder .. name, true) ~= 0 then count = count + 1 end
  end
end
reaper.ShowMessageBox(count .. ' actions were added. Search the action list for "foleyd".', "foleyd", 0)
