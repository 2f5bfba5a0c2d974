//! Encodings, and files that are no tables.

use std::io::{Cursor, Write};

use rust_xlsxwriter::Workbook;
use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{import_file, members};
use crate::harness::{World, each};

const GBK: [&str; 2] = ["--encoding", "gbk"];

fn archive_of(part: &str) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(part, SimpleFileOptions::default()).unwrap();
    zip.write_all(b"<office:document-content/>").unwrap();
    zip.finish().unwrap().into_inner()
}

async fn a_byte_order_mark_decides_whatever_encoding_is_named(world: &World) {
    let utf16 = "\u{FEFF}user_id,nickname\n2,小林\n".encode_utf16().flat_map(u16::to_be_bytes).collect();
    for (name, bytes) in [
        ("a.csv", Vec::from("\u{FEFF}user_id,nickname\n1,小林\n")),
        ("a.csv", utf16),
        ("a.jsonl", Vec::from("\u{FEFF}{\"user_id\": 3, \"nickname\": \"小林\"}")),
    ] {
        assert_eq!(import_file(world, "members", name, bytes, &GBK).await.code, 0);
    }
    assert_eq!(each(&members(world).await, "nickname"), json!(["小林", "小林", "小林"]));
}

async fn utf8_that_is_called_gbk_imports_nothing(world: &World) {
    world.platform().await;
    for (name, content) in [
        ("a.csv", "user_id,nickname\n1,小林\n"),
        ("a.csv", "user_id,nickname\n1,José\n"),
        ("a.jsonl", "\n{\"user_id\": 1, \"nickname\": \"小林\"}"),
    ] {
        let outcome = import_file(world, "members", name, content, &GBK).await;
        assert!(outcome.code == 2 && outcome.stderr.contains("line 2; leave out --encoding"), "{outcome:?}");
    }
    assert_eq!(world.count("profiles_profile").await, 0);
    assert_eq!(import_file(world, "members", "a.csv", "user_id,nickname\n1,Mina\n", &GBK).await.code, 0);
}

async fn a_file_of_another_format_is_told_what_it_is(world: &World) {
    let mut book = Workbook::new();
    book.add_worksheet().write(0, 0, "user_id").unwrap().write(1, 0, 1).unwrap();
    let book = book.save_to_buffer().unwrap();
    for (name, content, cause) in [
        ("a.ods", archive_of("content.xml"), "an OpenDocument file"),
        ("a.zip", archive_of("members.csv"), "a zip archive"),
        ("a.et", b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1".into(), "an old Excel or WPS file"),
        ("a.xls", b"<html><table><tr><td>user_id".into(), "a web page"),
        ("a.csv.gz", b"\x1F\x8B\x08\x00".into(), "gzip"),
        ("a.xlsx", book[..book.len() / 2].into(), "a damaged workbook"),
    ] {
        let outcome = import_file(world, "members", name, content, &[]).await;
        assert!(outcome.code == 2 && outcome.stderr.contains(cause), "{outcome:?}");
        assert!(!outcome.stderr.contains("--encoding"), "{outcome:?}");
    }
    assert!(import_file(world, "members", "renamed.csv", book, &[]).await.stdout.starts_with("1 created"));
}

stacks! {
    sqlite: a_byte_order_mark_decides_whatever_encoding_is_named, utf8_that_is_called_gbk_imports_nothing,
        a_file_of_another_format_is_told_what_it_is;
}
