# yaml-language-server: $schema=.intentd/config.schema.json
intents: intents

# Choose a model here, or set INTENTD_MODEL. Keys stay in the environment:
# OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY.
# models:
#   default: [openai/gpt-6-luna]

# A server of your own, for the model `local/NAME`:
# providers:
#   local: {kind: openai, base_url: "http://127.0.0.1:8080/v1"}
