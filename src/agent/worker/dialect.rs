//! What differs between the Anthropic Messages API and OpenAI's chat completions.

use serde_json::{Value, json};

use super::{Answer, Prompt, Tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Anthropic,
    OpenAi,
}

impl Dialect {
    pub fn key_variable(self) -> &'static str {
        match self {
            Self::Anthropic => "ANTHROPIC_API_KEY",
            Self::OpenAi => "OPENAI_API_KEY",
        }
    }

    pub fn base_variable(self) -> &'static str {
        match self {
            Self::Anthropic => "ANTHROPIC_BASE_URL",
            Self::OpenAi => "OPENAI_BASE_URL",
        }
    }

    pub fn default_base(self) -> &'static str {
        match self {
            Self::Anthropic => "https://api.anthropic.com",
            Self::OpenAi => "https://api.openai.com/v1",
        }
    }

    /// `base` is as the makers' own libraries take it, or the whole address.
    pub fn url(self, base: &str) -> String {
        let base = base.trim_end_matches('/');
        match self {
            Self::Anthropic => {
                format!("{}/v1/messages", base.trim_end_matches("/messages").trim_end_matches("/v1"))
            }
            Self::OpenAi => format!("{}/chat/completions", base.trim_end_matches("/chat/completions")),
        }
    }

    pub fn headers(self, key: Option<&str>) -> Vec<(&'static str, String)> {
        let (version, key) = match self {
            Self::Anthropic => {
                (Some(("anthropic-version", "2023-06-01".into())), key.map(|key| ("x-api-key", key.into())))
            }
            Self::OpenAi => (None, key.map(|key| ("authorization", format!("Bearer {key}")))),
        };
        version.into_iter().chain(key).collect()
    }

    /// The part that all calls share comes first, where both services can cache it.
    pub fn request(self, model: &str, prompt: &Prompt, reply_tokens: u64) -> Value {
        let task = json!({"role": "user", "content": prompt.task});
        match self {
            Self::Anthropic => json!({
                "model": model,
                "max_tokens": reply_tokens,
                "system": [{"type": "text", "text": prompt.shared, "cache_control": {"type": "ephemeral"}}],
                "messages": [task],
            }),
            Self::OpenAi => json!({
                "model": model,
                "max_completion_tokens": reply_tokens,
                "messages": [{"role": "system", "content": prompt.shared}, task],
            }),
        }
    }

    pub fn answer(self, prompt: &Prompt, body: &Value) -> Answer {
        let (text, reason): (String, _) = match self {
            Self::Anthropic => {
                let blocks = body["content"].as_array().into_iter().flatten();
                let texts =
                    blocks.filter(|block| block["type"] == "text").filter_map(|block| block["text"].as_str());
                (texts.collect(), body["stop_reason"].as_str())
            }
            Self::OpenAi => {
                let choice = &body["choices"][0];
                let refusal = choice["message"]["refusal"].as_str().filter(|text| !text.is_empty());
                let text = choice["message"]["content"].as_str().unwrap_or_default();
                (text.into(), refusal.map(|_| "refusal").or(choice["finish_reason"].as_str()))
            }
        };
        let tokens = self.tokens(&body["usage"]).unwrap_or_else(|| Tokens::estimate(prompt, &text));
        let text = match reason {
            Some("end_turn" | "stop_sequence" | "stop") => Ok(text),
            Some("max_tokens" | "length") => {
                Err("The reply was cut off at the limit of `--reply-tokens`.".into())
            }
            Some("model_context_window_exceeded") => {
                Err("The reply was cut off by the model's context window.".into())
            }
            Some("refusal" | "content_filter") => Err("The model declined to answer.".into()),
            _ => Err("The service did not say that the reply was complete.".into()),
        };
        Answer { text, tokens, complaint: None }
    }

    fn tokens(self, usage: &Value) -> Option<Tokens> {
        let count = |pointer| usage.pointer(pointer).and_then(Value::as_u64);
        let (input, cached, output) = match self {
            // `input_tokens` leaves out what was written to the cache or read from it.
            Self::Anthropic => {
                let cached = count("/cache_read_input_tokens").unwrap_or(0);
                let written = count("/cache_creation_input_tokens").unwrap_or(0);
                let input = count("/input_tokens")?.saturating_add(written).saturating_add(cached);
                (input, cached, count("/output_tokens")?)
            }
            Self::OpenAi => {
                let cached = count("/prompt_tokens_details/cached_tokens").unwrap_or(0);
                (count("/prompt_tokens")?, cached, count("/completion_tokens")?)
            }
        };
        Some(Tokens { input, cached, output, estimated: false })
    }
}
