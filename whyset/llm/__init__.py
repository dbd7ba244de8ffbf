"""The model client, for any OpenAI-compatible endpoint. The SDK is loaded only when a model is first called."""
