// These are lines of shell with which a scripted agent prints Claude Code's events.
export const emit = (event) => `cat <<END\n${JSON.stringify(event)}\nEND`;
export const request = (model, tokens) =>
  emit({
    type: "assistant",
    message: { id: "m$CALL", model, content: [], usage: { input_tokens: tokens, output_tokens: 0 } },
  });
export const failure = (error, status, text) => `${emit({ type: "assistant", error, message: { content: [] } })}
${emit({ type: "result", subtype: "success", is_error: true, api_error_status: status, result: text, total_cost_usd: 0.25 })}`;
export const usageLimit = (
  seconds,
) => `echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":'$(node -p "Math.ceil(Date.now() / 1000) + ${seconds}")'}}'
${failure("rate_limit", 429, "You have hit your limit")}`;
