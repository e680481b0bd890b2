intents: intents
OPENAI_API_KEY=sk-made-up-0123
api_key:sk-made-up-0123
timezone: Berlin
