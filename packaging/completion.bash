eval "$(skidpad completion bash)"
