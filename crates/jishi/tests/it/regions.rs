//! The table of regions.

use serde_json::{Value, json};

use crate::harness::{Client, World, eventually, id};

async fn below(jishi: &Client, parent: &str) -> Vec<Value> {
    jishi.anonymous().list(&format!("/v1/regions?limit=7&parent={parent}")).await
}

async fn a_picker_reaches_cities_without_counties_or_prefectures(world: &World) {
    let jishi = world.start().await;
    let provinces = jishi.anonymous().get("/v1/regions").await.is(200)["items"].as_array().unwrap().clone();
    assert_eq!((provinces.len(), &provinces), (34, &below(&jishi, "").await));
    for (parent, code, name, has_children) in [
        ("", "810000", "香港特别行政区", false),
        ("440000", "440300", "深圳市", true),
        ("440000", "441900", "东莞市", false),
        ("429000", "429004", "仙桃市", false),
        ("110100", "110105", "朝阳区", false),
    ] {
        assert!(
            below(&jishi, parent)
                .await
                .contains(&json!({"code": code, "name": name, "has_children": has_children})),
            "{name}"
        );
    }
    assert_eq!(jishi.get("/v1/regions?parent=深").await.invalid(), ["parent:not_a_region"]);
}

async fn a_new_table_renames_without_touching_a_member(world: &World) {
    let jishi = world.start().await;
    let new = json!({"id": "1", "nickname": "阿木", "province": "420000", "city": "420600"});
    jishi.post("/v1/admin/members", new).await.is(201);
    let place = async || {
        let profile = jishi.hot_profile(1).await;
        json!([profile["province_name"], profile["city"], profile["city_name"], profile["version"]])
    };
    let import = async |rows: &str, flags: &[&str]| {
        world.file("regions.csv", format!("code,name\n{rows}"));
        world.run(&[&["import", "regions", "regions.csv"], flags].concat()).await
    };
    let faulty = import("420000,湖北\n4206,襄樊\n420000,鄂\n440300,深圳\n420100,\n", &[]).await;
    assert_eq!(
        (faulty.code, faulty.stderr.lines().map(|line| &line[..6]).collect()),
        (1, vec!["line 3", "line 4", "line 5", "line 6"])
    );
    let renamed = "420000,湖北省\n420600,襄樊市\n429004,仙桃市\n";
    assert!(
        import(renamed, &["--dry-run"])
            .await
            .stdout
            .contains("0 created, 1 updated, 2 skipped, 0 refused, 3222 removed")
    );
    assert_eq!(place().await, json!(["湖北省", "420600", "襄阳市", 1]));
    assert_eq!(world.count("platform_document WHERE version > 1").await, 0);

    assert_eq!(import(renamed, &[]).await.code, 0);
    eventually(json!(["湖北省", "420600", "襄樊市", 1]), place).await;
    assert_eq!(below(&jishi, "420000").await.len(), 2);
    assert_eq!(import("420000,湖北省\n", &[]).await.code, 0);
    eventually(json!(["湖北省", "420600", null, 1]), place).await;
    jishi.edit_member(1, json!({"city": "420600", "signature": "还在"})).await.is(200);
    assert_eq!(jishi.edit_member(1, json!({"city": "429004"})).await.invalid(), ["city:not_a_region"]);
}

async fn a_filter_by_either_code_of_a_municipality_finds_all_of_its_members(world: &World) {
    let jishi = world.start().await;
    for (id, city) in [("1", "110000"), ("2", "110100"), ("3", "110105"), ("4", "440000"), ("5", "440300")] {
        jishi.post("/v1/admin/members", json!({"id": id, "nickname": "阿木", "city": city})).await.is(201);
    }
    let all = ["1", "2", "3"];
    for (city, expected) in [("110000", &all[..]), ("110100", &all), ("110105", &["3"]), ("440300", &["5"])] {
        let found = jishi.list(&format!("/v1/admin/members?city={city}")).await;
        assert_eq!(Vec::from_iter(found.iter().map(id)), expected, "{city}");
    }
}

stacks! {
    both: a_new_table_renames_without_touching_a_member;
    sqlite: a_picker_reaches_cities_without_counties_or_prefectures,
        a_filter_by_either_code_of_a_municipality_finds_all_of_its_members;
}
