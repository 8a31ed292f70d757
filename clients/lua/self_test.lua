-- @noindex
-- The self-test's steps, the same in every host. For Lua 5.1 to 5.4.

-- `host.request(action)` returns a reply and the events it skipped, `host.items()` reads the audio items,
-- and `host.edit(item)` changes one as an editor would.
return function(title, host)
  local lines, passed = { title }, true

  local function step(name, check)
    if not passed then return end
    local ok, problem = pcall(check)
    passed = ok and not problem
    lines[#lines + 1] = passed and "ok      " .. name or "FAILED  " .. name .. ": " .. tostring(problem)
  end

  local function is_settled()
    local reply = host.request("sync")
    if #reply.changed + #reply.changes > 0 then
      return "read back differently: " .. table.concat(reply.changed, ", ")
    end
  end

  step("place two items", function()
    local _, skipped = host.request("self_test")
    if #skipped > 0 or #host.items() ~= 2 then return #host.items() .. " are on the timeline" end
  end)
  step("read them back unchanged", is_settled)
  step("notice an edit", function()
    host.edit(host.items()[1])
    local reply = host.request("sync")
    if #reply.changed ~= 1 then return #reply.changed .. " events changed" end
  end)
  step("give an item another take", function()
    local before = host.items()[1]
    local reply, skipped = host.request("retake", { selection = { before.key } })
    if #reply.synthesized ~= 1 or #skipped > 0 then return "the take was not placed" end
    for _, item in ipairs(host.items()) do
      if item.path == before.path then return "the item still plays its old file" end
    end
  end)
  step("read it back unchanged", is_settled)
  lines[#lines + 1] = passed and "Passed." or "Failed. Please send this report to foleyd's maintainers."
  return table.concat(lines, "\n") .. "\n"
end
