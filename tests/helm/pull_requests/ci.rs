//! The commands of the action, the GitLab job and the pre-commit hook, against a code host on loopback.

use std::fs;

use chartroom_value::{Origin, yaml};
use serde_json::{Value, json};

use super::{Project, STORE, helm_release, items, text};
use crate::server::{Server, response};
use crate::tools::repository;

fn recipe(path: &str) -> Value {
    json!(yaml::parse(&fs::read(repository().join(path)).unwrap(), Origin::NONE).unwrap())
}

/// A repository whose last commit gives the release in it these values. Its chart is in it too.
fn after_commit(values: &str) -> Project {
    let release = helm_release("db", "store 1.0.0", "values: {}").replace("HelmRepository", "GitRepository");
    let project =
        Project::new(&format!("{}-- repo/db.yaml --\n{release}", STORE.replace("-- store", "-- repo/store")), &[]);
    project.replace("db.yaml", "values: {}", &format!("values: {values}"));
    project.commit();
    project
}

/// It has someone's comment, and from the second run on ours too.
fn code_host() -> Server {
    let mut comments = vec![json!({"id": 1, "body": "Looks fine"})];
    Server::start(move |request| {
        if !request.target.contains("per_page") {
            comments.push(json!({"id": 2, "body": "<!-- chartroom review -->\n"}));
        }
        response(200, "", json!(comments).to_string().as_bytes())
    })
}

/// The path and the body of the one comment that was written.
fn written(server: &Server) -> (String, String) {
    let requests = server.take_requests();
    assert_eq!(requests.len(), 2, "{requests:?}");
    assert_eq!(requests[1].authorization.as_deref(), Some("Bearer t0ken"));
    let (path, body) = requests[1].target.split_once('?').unwrap();
    (path.into(), body.into())
}

#[test]
fn the_action_annotates_fails_and_keeps_one_comment() {
    let action = recipe("ci/github/action.yml");
    let project = after_commit("{persistent: false, '$(touch ran)': 1}");
    let server = code_host();
    let step = |name: &str| {
        let step = items(&action["runs"]["steps"]).iter().find(|step| step["name"] == name).unwrap();
        let mut script = format!(
            "export RUNNER_TEMP=.. GITHUB_STEP_SUMMARY=../summary GITHUB_API_URL={} GITHUB_REPOSITORY=o/r\n",
            server.url
        );
        for (variable, expression) in step["env"].as_object().unwrap() {
            let value = match text(expression).trim_matches(['$', '{', '}', ' ']) {
                "github.event.number" => "7",
                "inputs.token" => "t0ken",
                "inputs.fail-on" => "data-loss",
                input => action["inputs"][input.trim_start_matches("inputs.")]["default"].as_str().unwrap(),
            };
            script += &format!("export {variable}='{value}'\n");
        }
        project.try_shell(&(script + text(&step["run"])))
    };
    let review = step("Review");
    assert_eq!(review.status, Some(1), "{}", review.stderr);
    assert!(review.stdout.contains("::warning file=db.yaml,"), "{}", review.stdout);
    for expected in ["/repos/o/r/issues/7/comments", "/repos/o/r/issues/comments/2"] {
        assert_eq!(step("Comment").stderr, "");
        let (path, body) = written(&server);
        assert_eq!(path, expected);
        assert_eq!(serde_json::from_str::<Value>(&body).unwrap()["body"], project.read("../summary"));
    }
    assert!(project.read("../summary").contains("$(touch ran)"));
    assert_eq!(project.shell("git status --porcelain"), "");
}

#[test]
fn the_gitlab_job_keeps_one_note_also_when_it_fails() {
    let job = recipe("ci/gitlab.yml");
    let project = after_commit("{size: ''}");
    let server = code_host();
    let variables = "CI_MERGE_REQUEST_DIFF_BASE_SHA=HEAD~ CI_MERGE_REQUEST_PROJECT_ID=3 CI_MERGE_REQUEST_IID=7 CHARTROOM_TOKEN=t0ken";
    let script = format!(
        "export {variables} TMPDIR=.. CI_API_V4_URL={}\n{}",
        server.url,
        text(&job["chartroom-review"]["script"][0])
    );
    for expected in ["/projects/3/merge_requests/7/notes", "/projects/3/merge_requests/7/notes/2"] {
        assert_eq!(project.try_shell(&script).status, Some(1));
        let (path, body) = written(&server);
        assert_eq!(path, expected);
        assert!(body.starts_with("body=") && body.contains("render-error"), "{body}");
    }
}

#[test]
fn the_hook_refuses_a_change_that_would_fail() {
    let hook = &recipe(".pre-commit-hooks.yaml")[0];
    let line = [&hook["entry"]].into_iter().chain(items(&hook["args"])).map(text).collect::<Vec<_>>().join(" ");
    let project = after_commit("{size: 2Gi}");
    project.0.write("repo/.git/hooks/pre-commit", format!("#!/bin/sh\n{line}\n").as_bytes());
    let commit =
        "chmod +x .git/hooks/pre-commit && git -c user.name=test -c user.email=test@example.com commit -qam next";
    project.replace("db.yaml", "2Gi", "lots");
    assert!(project.try_shell(commit).stderr.contains("1 will fail"));
    project.replace("db.yaml", "lots", "2Gi, persistent: true");
    project.shell(commit);
}
