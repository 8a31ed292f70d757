-- @noindex
-- Lua values as JSON. An empty table is an empty list. For Lua 5.1 to 5.4.

local function escape(character)
  return string.format("\\u%04x", character:byte())
end

local function encode(value)
  local kind = type(value)
  if kind == "string" then
    return '"' .. value:gsub('[%z\1-\31"\\]', escape) .. '"'
  elseif kind == "number" then
    -- Some locales print a decimal comma.
    return (string.format("%.17g", value):gsub(",", "."))
  elseif kind ~= "table" then
    return tostring(value)
  end
  local parts = {}
  if value[1] ~= nil or next(value) == nil then
    for index, item in ipairs(value) do parts[index] = encode(item) end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for key, item in pairs(value) do parts[#parts + 1] = encode(key) .. ":" .. encode(item) end
  return "{" .. table.concat(parts, ",") .. "}"
end

return { encode = encode }
