"""The engine for any endpoint that speaks the OpenAI chat protocol."""
