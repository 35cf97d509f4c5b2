-- Every kind of function that a scenario can have, with a variable that they share and change.
local calls = 0
return {
  manifests = { "hooks.yaml" },
  duration = "3m",
  apps = {
    hooked = {
      load = function(t) return 20 + t / 10 end,
      metrics = {
        pressure = function(state)
          calls = calls + 1
          return state.rps + math.random()
        end,
      },
    },
    scripted = {
      load = curve.noise { sd = "10%" } * 30,
      autoscaler = function() return 2 + calls % 3 end,
    },
  },
}
