use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use jishi_app::schema::CONVENTIONS;

use crate::config::Config;

pub async fn run(config: Config, should_check: bool) -> Result<ExitCode> {
    let (db, schema) = config.app.read_schema().await?;
    let mut output = String::new();
    let mut code = ExitCode::SUCCESS;
    if should_check {
        let mut violations = schema.violations(&db).await?;
        violations
            .retain(|violation| !CONVENTIONS.exceptions.iter().any(|exemption| exemption.covers(violation)));
        output.extend(violations.iter().map(|violation| format!("{violation}\n")));
        output += &format!("checked {} tables of {}\n", schema.tables.len(), db.description());
        if db.is_embedded() {
            output += "not checked: the rules on comments, collations and types that only MySQL has\n";
        }
        output += &match violations.len() {
            0 => "no rule is broken\n".into(),
            count => format!("breaches: {count}; `jishi schema` prints the rules\n"),
        };
        code = ExitCode::from(u8::from(!violations.is_empty()));
    } else {
        schema.write_markdown(&CONVENTIONS, &mut output)?;
    }
    db.close().await;
    match std::io::stdout().write_all(output.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(code),
    }
}
