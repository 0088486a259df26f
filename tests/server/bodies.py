CHAT_PATH = "/v1/chat/completions"
QUESTION = {"messages": [{"role": "user", "content": "Who travels free?"}], "max_tokens": 30}
CHAT = {**QUESTION, "documents": [{"id": "act", "text": "Children travel free."}]}
UNVERIFIED = {**CHAT, "legalrag": {"verify": False}}
