use memory_import::{Format, Item, Need, Options, Owner, Payload, Problem, as_one_text, decode};
use serde_json::{Value, json};

const OPTIONS: Options = Options { zone: chrono_tz::UTC, day_first: None, encoding: None, people: None };
const CLEAN: &str =
    "id,date,text,topic\n1,2026-03-14,\"I live in Leeds, for now.\",home\n2,2026-04-20,I keep bees.,pets\n";

fn read(name: &str, format: Format, text: &str, options: Options) -> Result<Vec<Item>, Problem> {
    memory_import::read(name, format, text.as_bytes(), options).map(|contents| contents.items)
}

fn payloads(format: Format, text: &str) -> Vec<Payload> {
    read("file", format, text, OPTIONS).unwrap().into_iter().map(|item| item.payload).collect()
}

fn documents(format: Format, text: &str) -> Vec<Value> {
    let document = |payload| match payload {
        Payload::Document(document) => document,
        other => panic!("{other:?}"),
    };
    payloads(format, text).into_iter().map(document).collect()
}

fn problem(format: Format, text: &str) -> String {
    read("file", format, text, OPTIONS).as_ref().map_err(Problem::to_string).unwrap_err()
}

#[test]
fn a_row_is_a_document_and_its_other_columns_are_metadata() {
    let first = &documents(Format::Table, CLEAN)[0];
    assert_eq!(first["content"], "I live in Leeds, for now.");
    assert_eq!((&first["custom_id"], &first["said_at"]), (&json!("file#1"), &json!("2026-03-14T00:00:00+00:00")));
    assert_eq!(first["metadata"], json!({"topic": "home"}));
}

#[test]
fn tables_as_people_save_them_read_like_clean_ones() {
    let semicolons = "id;date;text;topic\n1;2026-03-14;I live in Leeds, for now.;home\n2;2026-04-20;I keep bees.;pets";
    for saved in [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        format!("Notes\n\n{CLEAN}"),
        format!("sep=;\n{semicolons}"),
        semicolons.replace(';', "\t"),
        CLEAN.replace("id,date,text,topic", " ID , Date ,TEXT,Topic"),
        CLEAN.replace("home\n", "home\n\n,,,\n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace("2026-03-14", "14 March 2026").replace("2026-04-20", "4/20/2026"),
    ] {
        assert_eq!(payloads(Format::Table, &saved), payloads(Format::Table, CLEAN), "{saved:?}");
    }
}

#[test]
fn a_problem_names_its_line_and_cause() {
    let ambiguous = format!("Title\n{CLEAN}\n3,01/02/2026,Hello,x");
    for (format, text, line, cause) in [
        (Format::Table, ambiguous.as_str(), 6, "day or the month first"),
        (Format::Table, "id,text\n1,One, two", 2, "missing its quotes"),
        (Format::Table, "id,text\n1,\"One\n2,Two\n", 2, "never closed"),
        (Format::Table, "id,text\n1,One\n1,Two", 3, "also on line 2"),
        (Format::Json, "{\"text\": \"One\"}\n{\"text\": }", 2, "invalid JSON"),
        (Format::Json, "[\n{\"role\": \"user\", \"contnet\": \"One\"}]", 2, "no content"),
    ] {
        let found = problem(format, text);
        assert!(found.starts_with(&format!("line {line}: ")) && found.contains(cause), "{found}");
    }
}

#[test]
fn the_order_of_day_and_month_is_an_option() {
    for (day_first, expected) in [(true, "2026-02-01"), (false, "2026-01-02")] {
        let items =
            read("file", Format::Table, "date,text\n01/02/2026,Hi", Options { day_first: Some(day_first), ..OPTIONS });
        let Payload::Document(document) = &items.unwrap()[0].payload else { panic!() };
        assert!(document["said_at"].as_str().unwrap().starts_with(expected));
    }
}

#[test]
fn every_chat_shape_gives_the_same_turns() {
    let turns = json!([{"role": "user", "content": "Hi"}, {"role": "assistant", "content": [{"text": "Hello"}]}]);
    let node = |parent: Value, role, text| json!({"parent": parent, "message": {"author": {"role": role}, "content": {"parts": [text]}}});
    let tree = json!({"a": node(Value::Null, "user", "Hi"), "b": node(json!("a"), "assistant", "Retried"), "c": node(json!("a"), "assistant", "Hello")});
    for (format, text) in [
        (Format::Json, turns.to_string()),
        (Format::Json, format!("{}\n{}\n", turns[0], turns[1])),
        (Format::Json, json!({"conversations": [{"id": 7, "messages": turns}]}).to_string()),
        (Format::Json, json!({"conversations": [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Hello"}]}).to_string()),
        (Format::Json, json!([{"chat_messages": [{"sender": "human", "text": "Hi", "content": []}, {"sender": "assistant", "text": "Hello"}]}]).to_string()),
        (Format::Json, json!([{"mapping": tree, "current_node": "c", "create_time": 1_773_482_400.25}]).to_string()),
        (Format::Table, "Role,Message\nUser,Hi\nAssistant,Hello".to_owned()),
    ] {
        let [chat] = &documents(format, &text)[..] else { panic!("{text}") };
        let said: Vec<_> = chat["messages"].as_array().unwrap().iter().map(|m| json!([m["role"], m["content"]])).collect();
        assert_eq!(said, [json!(["user", "Hi"]), json!(["assistant", "Hello"])], "{text}");
    }
}

#[test]
fn a_graph_gives_its_nodes_and_then_its_edges() {
    let edge = json!({"id": "e", "source_id": "n", "target_id": "m", "relation_type": "KNOWS", "weight": 2});
    let node = json!({"id": "n", "name": "Ilse", "entity_type": "Person"});
    let graph = json!({"edges": [edge], "nodes": {"n": node}}).to_string();
    assert_eq!(payloads(Format::Json, &graph), [Payload::Entity(node), Payload::Edge(edge.clone())]);
    assert_eq!(payloads(Format::Table, "ID,Source,Target,Relation,Weight\ne,n,m,KNOWS,2"), [Payload::Edge(edge)]);
}

#[test]
fn an_export_passes_through_untouched() {
    let record = r#"{"type": "event", "n": 1.10}"#;
    let text = format!("{}\n{record}\n", json!({"type": "header", "format": "memory", "container": "nadia"}));
    let expected = Item {
        line: 2,
        owner: Some(Owner::Container("nadia".to_owned())),
        payload: Payload::Record(record.to_owned()),
    };
    assert_eq!(read("file", Format::Json, &text, OPTIONS).unwrap()[1], expected);
}

#[test]
fn damaged_files_never_panic_and_blame_a_line_that_exists() {
    let json = r#"{"nodes": [{"name": "é", "entity_type": "x"}], "data": [{"messages": [{"role": "user", "text": "北", "at": "1.2.2026"}]}]}"#;
    let mut random = fastrand::Rng::with_seed(21);
    for _ in 0..400 {
        let (format, sample) = random.choice([(Format::Table, CLEAN), (Format::Json, json)]).unwrap();
        let mut characters: Vec<char> = sample.chars().collect();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..characters.len());
            characters[at] = random.choice("\"\n,;[]{}:0é \u{feff}".chars().collect::<Vec<_>>()).unwrap();
        }
        let text: String = characters.into_iter().collect();
        if let Err(problem) = read("file", format, &text, OPTIONS) {
            assert!((1..=text.split('\n').count()).contains(&problem.line), "{text:?}: {problem}");
        }
    }
}

#[test]
fn one_date_that_reads_only_one_way_settles_the_others() {
    let rows = documents(Format::Table, "date,text\n01/02/2026,Hi\n14/03/2026,Ho");
    assert_eq!(rows[0]["said_at"], "2026-02-01T00:00:00+00:00");
}

#[test]
fn bytes_are_never_guessed_at() {
    let stray = decode(b"One\nK\xc3\xb6ln \xe9\n", None).unwrap_err();
    assert_eq!((stray.line, stray.needs), (2, Some(Need::Encoding)));
    assert!(decode(b"H\0i\0 \0t\0h\0e\0r\0e\0", None).is_err());
    assert_eq!(
        decode(b"\xcc\xee\xf1\xea\xe2\xe0\r\n", memory_import::Encoding::for_label(b"windows-1251")).unwrap(),
        "Москва\n"
    );
    assert_eq!(decode(b"\xff\xfeH\0i\0", None).unwrap(), "Hi");
}

#[test]
fn data_without_a_text_is_one_document_and_empty_rows_are_counted() {
    for table in ["name,city\nAda,Leeds\nBo,\n", "name;city\nAda;Leeds\n;\nBo;\n", "name\tcity\nAda\tLeeds\nBo\t"] {
        assert_eq!(documents(Format::Table, table)[0]["content"], "name: Ada; city: Leeds\nname: Bo");
        assert_eq!(
            documents(Format::Table, &format!("Staff\n\n{table}"))[0]["content"],
            "Staff\nname: Ada; city: Leeds\nname: Bo"
        );
    }
    let contents = memory_import::read("file", Format::Table, b"id,text\n1,One\n2,\n3,Two", OPTIONS).unwrap();
    assert_eq!((contents.items.len(), contents.skipped.into_values().collect::<Vec<_>>()), (2, vec![1]));
}

#[test]
fn an_upload_keeps_the_speakers_and_columns_of_its_rows() {
    let upload =
        |text: &str| as_one_text(memory_import::read("file", Format::Table, text.as_bytes(), OPTIONS).unwrap());
    let messages: Value = serde_json::from_str(&upload("name,note,team\nBen,I moved.,red").unwrap()).unwrap();
    assert_eq!(messages, json!([{"role": "user", "name": "Ben", "content": "I moved.\n[team: red]", "at": null}]));
    assert_eq!(upload("text\nOne.\nTwo.").unwrap(), "One.\n\nTwo.");
    assert!(upload("user_id,memory\nann,Skis\nbo,Rows").unwrap_err().cause.contains("several users"));
}
