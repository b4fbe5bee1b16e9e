fn main() -> Result<(), Box<dyn std::error::Error>> {
    memory_queries::generate("sql", |name, text| format!("pub const {name}: &str = {text:?};"))
}
