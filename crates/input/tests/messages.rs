use chrono_tz::Tz;
use memory_input::messages::{Message, Options, from_items, from_text};
use memory_input::storable_json;
use serde_json::{Value, json};

const OPTIONS: Options = Options { zone: Tz::UTC, day_first: None };

fn lines(messages: &[Message]) -> Vec<String> {
    let line = |message: &Message| {
        let who = message.speaker.as_deref().filter(|_| message.role.is_some_and(|role| role.name() == "user"));
        format!("{}: {}", who.or(message.role.map(|role| role.name())).unwrap_or("-"), message.content)
    };
    messages.iter().filter(|message| !message.content.is_empty()).map(line).collect()
}

fn read(items: Value) -> Vec<String> {
    lines(&from_items(items.as_array().unwrap(), OPTIONS).unwrap())
}

#[test]
fn every_sdk_gives_the_same_conversation() {
    let call = json!([{"id": "c", "type": "function", "function": {"name": "f", "arguments": "{}"}}]);
    let image = json!({"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}});
    let class =
        |name, text| json!({"lc": 1, "type": "constructor", "id": ["langchain", name], "kwargs": {"content": text}});
    for (sdk, items) in [
        (
            "OpenAI and vLLM",
            json!([
                {"role": "user", "content": [{"type": "text", "text": "Hi"}, image]},
                {"role": "assistant", "content": null, "refusal": null, "annotations": [], "tool_calls": call},
                {"role": "tool", "tool_call_id": "c", "content": "21"},
                {"choices": [{"message": {"role": "assistant", "content": "Warm", "reasoning_content": "Hm"}}]},
            ]),
        ),
        (
            "Responses",
            json!([
                {"role": "user", "content": [{"type": "input_text", "text": "Hi"}, {"type": "input_image", "file_id": "f"}]},
                {"type": "reasoning", "id": "__fake_id__", "summary": []},
                {"type": "function_call", "id": "__fake_id__", "call_id": "c", "name": "f", "arguments": "{}"},
                {"type": "function_call_output", "call_id": "c", "output": "21"},
                {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Warm"}]},
            ]),
        ),
        (
            "Anthropic",
            json!([
                {"role": "user", "content": "Hi"},
                {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm"}, {"type": "tool_use", "input": {}}]},
                {"role": "user", "content": [{"type": "tool_result", "content": [{"type": "text", "text": "21"}]}]},
                {"type": "message", "role": "assistant", "content": [{"type": "text", "text": "Warm", "citations": null}]},
            ]),
        ),
        (
            "Gemini",
            json!([
                {"parts": [{"text": "Hi", "inline_data": null}, {"inlineData": {"data": "AAAA"}}]},
                {"role": "model", "parts": [{"text": "Hm", "thought": true}, {"text": null, "function_call": {"name": "f"}}]},
                {"role": "user", "parts": [{"functionResponse": {"name": "f", "response": 21}}]},
                {"candidates": [{"content": {"role": "model", "parts": [{"text": "Warm"}]}}]},
            ]),
        ),
        (
            "Ollama",
            json!([
                {"role": "user", "content": "Hi", "images": ["AAAA"]},
                {"role": "assistant", "content": "", "thinking": "Hm", "tool_calls": call},
                {"role": "tool", "tool_name": "f", "content": "21"},
                {"model": "m", "created_at": "2026-03-11T10:00:00.1234567Z", "message": {"role": "assistant", "content": "Warm"}},
            ]),
        ),
        (
            "LangChain",
            json!([
                ["human", "Hi"],
                {"type": "ai", "data": {"type": "ai", "content": "", "tool_calls": call, "name": null}},
                {"type": "tool", "content": "21", "name": "f", "additional_kwargs": {}},
                class("AIMessageChunk", "Warm"),
            ]),
        ),
        (
            "Pydantic AI",
            json!([
                {"kind": "request", "parts": [{"part_kind": "user-prompt", "content": ["Hi", {"kind": "image-url", "url": "u"}]}]},
                {"kind": "response", "parts": [{"part_kind": "tool-call", "args": {}}]},
                {"kind": "request", "parts": [{"part_kind": "tool-return", "content": 21}]},
                {"kind": "response", "parts": [{"part_kind": "thinking", "content": "Hm"}, {"part_kind": "text", "content": "Warm"}]},
            ]),
        ),
        (
            "Vercel UI messages",
            json!([
                {"id": "1", "role": "user", "parts": [{"type": "text", "text": "Hi"}, {"type": "file", "url": "u"}]},
                {"id": "2", "role": "assistant", "parts": [
                    {"type": "step-start"}, {"type": "reasoning", "text": "Hm"}, {"type": "tool-f", "output": 21}, {"type": "text", "text": "Warm"},
                ]},
            ]),
        ),
        (
            "Vercel model messages",
            json!([
                {"role": "user", "content": "Hi"},
                {"role": "assistant", "content": [{"type": "tool-call", "input": {}}]},
                {"role": "tool", "content": [{"type": "tool-result", "output": {"type": "json", "value": 21}}]},
                {"role": "assistant", "content": "Warm"},
            ]),
        ),
    ] {
        assert_eq!(read(items), ["user: Hi", "tool: 21", "assistant: Warm"], "{sdk}");
    }
}

#[test]
fn a_message_whose_content_cannot_be_found_is_an_error() {
    for item in [
        json!({"role": "user", "contnet": "Hi"}),
        json!({"role": "assistant", "contnet": "Hi", "tool_calls": []}),
        json!({"role": "user", "content": [{"type": "text", "txt": "Hi"}]}),
        json!({"role": "user", "content": [{"txt": "Hi"}]}),
        json!({"rloe": "user", "content": "Hi"}),
        json!({"role": "usr", "content": "Hi"}),
    ] {
        let problem = from_items(&[json!({"role": "user", "content": "Hi"}), item], OPTIONS).unwrap_err();
        assert!(problem.cause.starts_with("message 2: "), "{problem:?}");
    }
}

#[test]
fn a_time_keeps_the_offset_it_was_written_in() {
    for (at, local) in [
        ("2026-03-11T07:30+10:00", "07:30"),
        ("2026-03-11T01:00:00+05:30", "01:00"),
        ("2026-03-11 23:00:00-08", "23:00"),
    ] {
        let message = from_items(&[json!({"role": "user", "content": "Hi", "at": at})], OPTIONS).unwrap().remove(0);
        assert_eq!(
            message.said_at.unwrap().with_timezone(&message.zone.unwrap()).naive_local().to_string(),
            format!("2026-03-11 {local}:00")
        );
    }
}

#[track_caller]
fn splits(text: &str, expected: &[&str]) {
    let messages = from_text(text, OPTIONS).unwrap();
    assert_eq!(lines(&messages), expected);
    assert_eq!(messages.iter().map(|m| format!("{}{}{}", m.opening, m.content, m.closing)).collect::<String>(), text);
}

#[test]
fn each_plugins_transcript_keeps_its_roles() {
    for text in [
        "\u{feff}[role: user]\r\nHi\r\n[user:end]\r\n[role: tool]\n21\n[tool:end]\n[role: assistant] Warm [assistant:end]\n",
        "<|turn_start|>2026-03-11T10:00:00.000Z\n\n<|start|>user<|message|>Hi<|end|>\n\n<|start|>assistant:tool_result<|message|>21<|end|>\n<|start|>assistant<|message|>Warm<|end|>\n\n<|turn_end|>",
        "[Session 7]\n1. [user] Hi\n2. [tool] 21\n[Session 7]\n1. [assistant] Warm",
        "**User:** Hi\nTool: 21\n\nAssistant:\nWarm\n",
    ] {
        splits(text, &["user: Hi", "tool: 21", "assistant: Warm"]);
    }
    splits("1. [user] Hi\n2. [assistant] Say:\n1. [user] no", &["user: Hi", "assistant: Say:\n1. [user] no"]);
    let pipecat = r#"[{"role": "user", "content": "Hi \ud83d"}, {"role": "assistant", "content": "Warm"}]"#;
    assert_eq!(lines(&from_text(pipecat, OPTIONS).unwrap()), ["user: Hi \u{fffd}", "assistant: Warm"]);
}

#[test]
fn a_group_keeps_its_speakers() {
    let expected = ["Tomas: I work at Orla.", "Ines: I work at Birch."];
    let addressed = "Tomas(telegram:7741): I work at Orla.\nInes(telegram:9920): I work at Birch.";
    for text in [
        addressed,
        &format!("[role: user]\n{addressed}\n[user:end]"),
        "Tomas: I work at Orla.\nInes: I work at Birch.",
        "[13/03/2024, 09:14:02] Tomas: I work at Orla.\r\n[01/04/2024, 09:15:02] ~\u{202f}Ines: I work at Birch.",
        "3/13/24, 9:14\u{202f}PM - Tomas: I work at Orla.\n4/1/24, 9:15 AM - Ines: I work at Birch.",
    ] {
        splits(text, &expected);
    }
    let times =
        |text| from_text(text, OPTIONS).unwrap().iter().map(|m| m.said_at.unwrap().to_string()).collect::<Vec<_>>();
    assert_eq!(
        times("3/13/24, 9:14\u{202f}PM - Al: Hi\n4/1/24, 9:15 a.m. - Bo: Hi"),
        ["2024-03-13 21:14:00 UTC", "2024-04-01 09:15:00 UTC"]
    );
    assert_eq!(
        times("13.03.24, 21:14 - Al: Hi\n01.04.24, 09:15 - Bo: Hi"),
        ["2024-03-13 21:14:00 UTC", "2024-04-01 09:15:00 UTC"]
    );
    assert_eq!(from_text("[10/03/2024, 09:14:02] Kai: Hi", OPTIONS).unwrap_err().line, Some(1));

    let envelope = "Sender (untrusted metadata):\n```json\n{\"label\": \"Ines (9920)\"}\n```\nHi";
    assert_eq!(read(json!([{"role": "user", "content": envelope}])), [format!("Ines: {envelope}")]);
}

#[test]
fn notes_logs_and_data_are_not_chats() {
    for text in [
        "Name: Ada\nCity: Leeds",
        "Diet: I am vegan\nLocation: I live in Leeds",
        "Monday: I ran.\nTuesday: I swam.",
        "Model: T480\nCustomer: Acme",
        "Python: 3.12\nNode: 22\nPython: 3.13",
        "2026-03-11 10:00:01 - ERROR: disk full\n2026-03-11 10:00:02 - INFO: retrying",
        "fix(api:auth): expire keys",
        "The marker [role: user] opens a turn.",
        "[{\"role\": \"admin\", \"name\": \"Ada\"}]",
    ] {
        splits(text, &[&format!("-: {text}")]);
    }
}

#[test]
fn recalled_blocks_are_dropped() {
    let text = "<relevant-memories>\n- User lives in Tartu.\n</relevant-memories>\nHi";
    assert_eq!(lines(&from_text(text, OPTIONS).unwrap()), ["-: Hi"]);
    assert_eq!(read(json!([{"role": "user", "content": text}])), ["user: Hi"]);
}

#[test]
fn no_text_is_lost_in_splitting() {
    let pieces = [
        "[role: user]",
        "[role: tool]",
        "[user:end]",
        "[role:",
        "]",
        "\n",
        "\n",
        " ",
        "é",
        "I ski?",
        "<|start|>user<|message|>",
        "<|end|>",
        "1. [user] ",
        "2. [assistant]",
        "[Session 1]",
        "User: ",
        "AI:",
        "Al(x:1): ",
        "Al(sms:1): ",
        "Bo: ",
        "[13/03/2024, 09:14] ",
        "```",
    ];
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..5_000 {
        let text: String = (0..random.usize(1..12)).map(|_| random.choice(pieces).unwrap()).collect();
        let messages = from_text(&text, OPTIONS).unwrap();
        assert_eq!(
            messages.iter().map(|m| format!("{}{}{}", m.opening, m.content, m.closing)).collect::<String>(),
            text
        );
    }
}

#[test]
fn only_what_postgresql_cannot_store_is_replaced() {
    let json = br#"["a\u0000b", "\ud83d", "\ude00\ud83d\ude00", "\\u0000", "\u00e9"]"#;
    let read: Value = serde_json::from_slice(&storable_json(json)).unwrap();
    assert_eq!(read, json!(["a\u{fffd}b", "\u{fffd}", "\u{fffd}😀", "\\u0000", "é"]));
}
