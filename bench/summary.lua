-- Prints: answers, failures, answers a second, p50 in ms, p99 in ms.
function done(summary, latency)
  local errors = summary.errors
  print(string.format('%d %d %.0f %.1f %.1f', summary.requests,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout,
    summary.requests / summary.duration * 1e6, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3))
end
