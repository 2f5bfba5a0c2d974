//! Tokens of the team's own account system, which the test mocks.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{KeyPair as RsaKeyPair, KeySize};
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, Ed25519KeyPair};
use base64::Engine;
use base64::engine::general_purpose::{URL_SAFE, URL_SAFE_NO_PAD};
use futures_util::future::join_all;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};

use crate::harness::{Client, Neighbour, Reply, World, because, eventually, id};

struct Key {
    header: Header,
    private: EncodingKey,
}

impl Key {
    fn new(algorithm: Algorithm, kid: Option<&str>) -> Self {
        let private = match algorithm {
            // Within the PKCS #8 of a 2048-bit key, the PKCS #1 that the library takes begins here.
            Algorithm::RS256 => EncodingKey::from_rsa_der(
                &RsaKeyPair::generate(KeySize::Rsa2048).unwrap().as_der().unwrap().as_ref()[26..],
            ),
            Algorithm::ES256 => {
                let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap();
                EncodingKey::from_ec_der(pair.to_pkcs8v1().unwrap().as_ref())
            }
            Algorithm::EdDSA => {
                EncodingKey::from_ed_der(Ed25519KeyPair::generate().unwrap().to_pkcs8v1().unwrap().as_ref())
            }
            _ => EncodingKey::from_secret(&rand::random::<[u8; 32]>()).unwrap(),
        };
        Self { header: Header { kid: kid.map(str::to_owned), ..Header::new(algorithm) }, private }
    }

    fn jwk(&self) -> Value {
        let mut jwk = Jwk::from_encoding_key(&self.private, self.header.alg).unwrap();
        jwk.common.key_id = self.header.kid.clone();
        json!(jwk)
    }

    /// A good token for the subject `auth0|amu`, but for `changes`, in which null removes a claim.
    fn token(&self, changes: Value) -> String {
        let mut claims =
            json!({"iss": "https://id.example.com", "aud": "jishi", "sub": "auth0|amu", "exp": 4e9 as u64});
        let object = claims.as_object_mut().unwrap();
        object.extend(changes.as_object().unwrap().clone());
        object.retain(|_, value| !value.is_null());
        jsonwebtoken::encode(&self.header, &claims, &self.private).unwrap()
    }

    async fn calls(&self, jishi: &Client, changes: Value) -> Reply {
        jishi.bearer(&self.token(changes)).get("/v1/members/me").await
    }
}

fn publish(issuer: &Neighbour, keys: &[&Key]) {
    let unusable = json!({"kty": "AKP", "alg": "ML-DSA-44", "pub": "AA"});
    issuer.answer(200, json!({"keys": Vec::from_iter(keys.iter().map(|key| key.jwk()).chain([unusable]))}));
}

async fn issuer_of(world: &mut World, keys: &[&Key]) -> Neighbour {
    let issuer = Neighbour::start().await;
    publish(&issuer, keys);
    world.set("JISHI_JWKS_URL", &issuer.url);
    world.set("JISHI_JWT_ISSUER", "https://id.example.com").set("JISHI_JWT_AUDIENCE", "jishi");
    issuer
}

async fn expired_unsigned_wrong_audience_and_wrong_key_tokens_are_refused(world: &mut World) {
    let keys = [Algorithm::RS256, Algorithm::ES256, Algorithm::EdDSA, Algorithm::HS256];
    let [rsa, ecdsa, eddsa, symmetric] =
        keys.map(|algorithm| Key::new(algorithm, Some(&format!("{algorithm:?}"))));
    let _issuer = issuer_of(world, &[&rsa, &ecdsa, &eddsa, &symmetric]).await;
    let jishi = world.start().await;
    let now = world.clock.now().as_seconds();
    let payload = rsa.token(json!({})).split('.').nth(1).unwrap().to_owned();
    let changes = [
        json!({"exp": now - 1}),
        json!({"exp": null}),
        json!({"nbf": now + 600}),
        json!({"aud": "another-app"}),
        json!({"aud": []}),
        json!({"aud": 7}),
        json!({"aud": null}),
        json!({"iss": "https://other.example.com"}),
        json!({"iss": null}),
        json!({"sub": null}),
        json!({"sub": ""}),
        json!({"sub": "x".repeat(256)}),
        json!({"sub": "404"}),
    ];
    let others = [
        format!("eyJhbGciOiJub25lIn0.{payload}."),
        Key::new(Algorithm::RS256, Some("RS256")).token(json!({})),
        Key::new(Algorithm::EdDSA, Some("unknown")).token(json!({})),
        symmetric.token(json!({})),
    ];
    for token in changes.map(|changes| rsa.token(changes)).iter().chain(&others) {
        jishi.bearer(token).get("/v1/members/me").await.refused(401, "unauthenticated");
    }
    assert_eq!(world.count("profiles_profile").await, 0);

    for key in [&rsa, &ecdsa, &eddsa] {
        key.calls(&jishi, json!({"aud": ["another-app", "jishi"]})).await.is(200);
    }
    let remembered = jishi.bearer(&rsa.token(json!({"exp": now + 100})));
    remembered.get("/v1/members/me").await.is(200);
    world.advance(Duration::from_secs(100));
    remembered.get("/v1/members/me").await.refused(401, "unauthenticated");
}

async fn a_subject_becomes_one_member_however_many_calls_bring_it(world: &mut World) {
    let key = Key::new(Algorithm::EdDSA, None);
    let _issuer = issuer_of(world, &[&key]).await;
    let instances = [world.start().await, world.start().await];
    let replies = join_all((0..16).map(|n| key.calls(&instances[n % 2], json!({})))).await;
    let members: HashSet<_> = replies.iter().map(|reply| id(&reply.is(200))).collect();
    assert_eq!((members.len(), world.count("profiles_profile").await), (1, 1));

    let jishi = &instances[0];
    let member = members.iter().next().unwrap();
    jishi.patch(&format!("/v1/admin/members/{member}"), because(json!({"status": "disabled"}))).await.is(200);
    key.calls(jishi, json!({})).await.refused(403, "forbidden");
}

async fn subjects_compare_by_bytes_and_only_an_id_as_written_is_an_id(world: &mut World) {
    let key = Key::new(Algorithm::EdDSA, None);
    let _issuer = issuer_of(world, &[&key]).await;
    let jishi = world.start().await;
    jishi.post("/v1/admin/members", json!({"id": "7", "nickname": "阿木", "subject": "amu"})).await.is(201);
    for subject in [json!("amu"), json!("7"), json!(7)] {
        assert_eq!(key.calls(&jishi, json!({"sub": subject})).await.is(200)["id"], "7");
    }
    for subject in ["AMU", "amu ", "007", "110169484474386276334", "阿木😀"] {
        key.calls(&jishi, json!({"sub": subject})).await.is(200);
    }
    assert_eq!(world.count("profiles_profile").await, 6);
}

async fn an_erased_members_subject_creates_no_one_until_it_is_given_out_again(world: &mut World) {
    let key = Key::new(Algorithm::EdDSA, None);
    let _issuer = issuer_of(world, &[&key]).await;
    let jishi = world.start().await;
    for member in ["8", "7"] {
        jishi
            .post("/v1/admin/members", json!({"id": member, "nickname": "阿木", "subject": "auth0|amu"}))
            .await
            .is(201);
        assert_eq!(key.calls(&jishi, json!({"jti": member})).await.is(200)["id"], member);
        jishi
            .post(&format!("/v1/admin/members/{member}/erasure"), json!({"reason": "本人申请"}))
            .await
            .is(204);
        key.calls(&jishi, json!({})).await.refused(401, "unauthenticated");
    }
    assert_eq!(world.count("profiles_profile").await, 2);
}

async fn a_key_rotation_needs_no_restart(world: &mut World) {
    let [old, new, newer] = ["2026", "2027", "2027"].map(|kid| Key::new(Algorithm::ES256, Some(kid)));
    let issuer = issuer_of(world, &[&old]).await;
    let jishi = world.start().await;
    let member = old.calls(&jishi, json!({})).await.is(200);
    let with_old_key = jishi.bearer(&old.token(json!({})));

    publish(&issuer, &[&old, &new]);
    assert_eq!(new.calls(&jishi, json!({})).await.is(200), member);
    with_old_key.get("/v1/members/me").await.is(200);

    publish(&issuer, &[&new]);
    world.advance(Duration::from_secs(300));
    eventually(401, async || with_old_key.get("/v1/members/me").await.status).await;

    publish(&issuer, &[&newer]);
    assert_eq!(newer.calls(&jishi, json!({})).await.is(200), member);
}

async fn an_issuer_that_is_down_stops_only_the_tokens_of_unknown_keys(world: &mut World) {
    let [known, unknown] = ["a", "b"].map(|kid| Key::new(Algorithm::EdDSA, Some(kid)));
    let issuer = issuer_of(world, &[]).await;
    issuer.answer(500, "");
    let jishi = world.start().await;
    known.calls(&jishi, json!({})).await.refused(503, "unavailable");
    publish(&issuer, &[&known]);
    known.calls(&jishi, json!({})).await.is(200);
    issuer.answer(200, "<html>maintenance</html>");
    unknown.calls(&jishi, json!({})).await.refused(503, "unavailable");
    known.calls(&jishi, json!({"sub": "another"})).await.is(200);
}

async fn an_rsa_key_as_java_encodes_it_works(world: &mut World) {
    let key = Key::new(Algorithm::RS256, None);
    let issuer = issuer_of(world, &[]).await;
    let mut jwk = key.jwk();
    let modulus = URL_SAFE_NO_PAD.decode(jwk["n"].as_str().unwrap()).unwrap();
    jwk["n"] = URL_SAFE.encode([&[0], &modulus[..]].concat()).into();
    issuer.answer(200, json!({"keys": [jwk]}));
    key.calls(&*world.start().await, json!({})).await.is(200);
}

async fn a_crowd_of_tokens_that_fit_no_key_shares_its_fetches(world: &mut World) {
    let issuer = issuer_of(world, &[]).await;
    let started = Instant::now();
    let jishi = world.start().await;
    let key = Key::new(Algorithm::EdDSA, None);
    let replies = join_all((0..200).map(|n| key.calls(&jishi, json!({"jti": n})))).await;
    assert!(replies.iter().all(|reply| reply.status == 401));
    assert!(issuer.requests().len() as u64 <= 1 + started.elapsed().as_secs());
}

stacks! {
    both: a_subject_becomes_one_member_however_many_calls_bring_it, a_key_rotation_needs_no_restart,
        subjects_compare_by_bytes_and_only_an_id_as_written_is_an_id,
        an_erased_members_subject_creates_no_one_until_it_is_given_out_again;
    sqlite: expired_unsigned_wrong_audience_and_wrong_key_tokens_are_refused,
        an_issuer_that_is_down_stops_only_the_tokens_of_unknown_keys, a_crowd_of_tokens_that_fit_no_key_shares_its_fetches,
        an_rsa_key_as_java_encodes_it_works;
}
