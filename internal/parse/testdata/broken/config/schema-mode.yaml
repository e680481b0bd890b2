providers:
  openai: {schema_mode: json_object}
