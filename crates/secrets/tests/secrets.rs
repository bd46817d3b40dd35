//! What is hidden, and what must stay readable.

use chartroom_model::{Anchor, Comment};
use chartroom_secrets::{Mask, Reading, Secrets};
use serde_json::{Value, json};

fn mask(values: Value, traced: &[&str]) -> Mask {
    let mut secrets = Secrets::default();
    secrets.add_values(values);
    traced.iter().for_each(|path| secrets.add_traced(path.split('.')));
    secrets.add_chart_file("templates/a.yaml", &"image: postgres".into());
    Mask::new(secrets)
}

#[test]
fn secrets_give_themselves_away() {
    let mask = mask(json!({}), &[]);
    for text in [
        "SECRET_KEY_BASE=@",
        "DB_PASSWORD_PROD: @",
        "run --password @ --host db",
        r#"["--token", "@"]"#,
        r#"{\"clientSecret\":\"@\"}"#,
        "CREATE ROLE a WITH PASSWORD '@';",
        "CREATE USER a IDENTIFIED BY '@';",
        "<password>@</password>",
        "requirepass @",
        "jdbc:postgresql://db/a?user=b&password=@",
    ] {
        assert_eq!(mask.text(&text.replace('@', "hunter"), Reading::Config), text.replace('@', "(hidden)"));
    }
    assert_eq!(mask.text("app:pw@tcp(db:3306)/x", Reading::Code), "app:(hidden)@tcp(db:3306)/x");
    assert_eq!(mask.text("redis://:a/b@cache:6379/0", Reading::Code), "redis://:(hidden)@cache:6379/0");
    assert_eq!(mask.message("The password: hunter2 is old"), "The password: (hidden) is old");
}

#[test]
fn a_password_under_a_misspelt_key_is_hidden() {
    let mask = mask(json!({}), &[]);
    for key in ["adminPasword", "passwrod", "DB_PASSSWORD", "pssword", "paswsord", "passwors"] {
        assert_eq!(mask.value([], &json!({key: "hunter"})), json!({key: "(hidden)"}));
    }
    let others = json!({"passport": "hunter", "keyword": "hunter", "wordpress": "hunter"});
    assert_eq!(mask.value([], &others), others);
}

#[test]
fn what_only_speaks_of_a_secret_stays() {
    let mask = mask(json!({}), &[]);
    let values = json!({
        "existingSecret": "db-1", "passwordEncryption": "scram-sha-256", "tokenUrl": "https://a/b2", "usePassword": true,
        "args": ["--password-stdin", "registry", "--token", "--verbose", "--password-file", "/run/x"],
        "url": "http://host:80/a@b", "image": "oci://host:5000/a@sha256:12", "secretKeyRef": {"key": "password"},
    });
    assert_eq!(mask.value([], &values), values);
    let message = "at '/auth/password': got number, want string; the token: it must be set";
    assert_eq!(mask.message(message), message);
}

#[test]
fn an_ordinary_word_is_hidden_only_at_its_key() {
    let values = json!({"a": "postgres", "user": "orders", "b": "marmalade", "port": 5432});
    let mask = mask(values.clone(), &["a", "user", "b", "port"]);
    assert!(mask.value([], &values).as_object().unwrap().values().all(|value| value == "(hidden)"));
    assert_eq!(mask.text("postgres orders marmalade 5432", Reading::Config), "postgres orders (hidden) 5432");
}

#[test]
fn a_copy_in_base32_is_hidden() {
    let mask = mask(json!({"password": "Tr0ub4dor-3"}), &[]);
    assert_eq!(mask.message("seed KRZDA5LCGRSG64RNGM======"), "seed (hidden)======");
}

#[test]
fn a_secret_that_was_cut_short_is_hidden() {
    let mask = mask(json!({"password": "Marten3906Sloe"}), &[]);
    assert_eq!(mask.message("cannot unmarshal !!str `Marten3...` into"), "cannot unmarshal !!str `(hidden)...` into");
    assert_eq!(mask.text("Marten3906S-x MARTEN3906SLOE Marten", Reading::Config), "(hidden)-x (hidden) Marten");
}

#[test]
fn a_quoted_line_that_is_not_on_show_keeps_only_its_key() {
    let comment = Comment { on: Anchor { line: "  login: gone".into(), ..Anchor::default() }, ..Comment::default() };
    let mask = mask(json!({}), &[]);
    assert_eq!(mask.comment(&comment, |_| false).on.line, "  login: (hidden)");
    assert_eq!(mask.comment(&comment, |_| true), comment);
}

#[test]
fn a_cut_copy_is_hidden_unless_its_start_is_someone_elses_word() {
    let mask = mask(json!({"password": "marmalade42x", "token": "acmecorp2024", "host": "acmecorp.com"}), &[]);
    let text = "marmalad-x marmalade4 acmecorp.com acmecorp20";
    assert_eq!(mask.text(text, Reading::Config), "(hidden)-x (hidden) acmecorp.com (hidden)");
}

#[test]
fn a_value_that_a_parser_quotes_is_hidden() {
    let masked = |text: &str, message: &str| {
        let mut secrets = Secrets::default();
        secrets.add_unreadable(text, message);
        Mask::new(secrets).message(message)
    };
    let unknown = "unknown anchor 'hunter' referenced";
    assert_eq!(masked("kind: unknown\nlogin: *hunter", unknown), "unknown anchor '(hidden)' referenced");
    assert_eq!(masked("- *hunter", unknown), "unknown anchor '(hidden)' referenced");
    assert_eq!(masked("<<: *hunter", unknown), unknown);
    assert_eq!(masked("login=ab,hunter", r#"key "hunter" has no value"#), r#"key "(hidden)" has no value"#);
    assert_eq!(masked("hunter", r#"key "hunter" has no value"#), r#"key "hunter" has no value"#);
    let json = r#"a={"login":"hunter""#;
    assert_eq!(masked(json, json), r#"a={"login":"(hidden)""#);
}
