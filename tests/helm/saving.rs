//! A file that chartroom writes is replaced whole or not at all.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Output};

use crate::tools::{Folder, Tool, files_under};

const CHART: &str = "-- chart/templates/all.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: app}
data: {zone: {{ .Values.zone | quote }}}
";
const REVIEW: &str = "diff chart chart -f values.yaml --review-out";

fn with_values(zone: &str) -> Folder {
    let folder = Folder::of(CHART);
    folder.write("values.yaml", format!("zone: {}\n", [zone; 2000].join(" ")).as_bytes());
    folder
}

/// Runs a shell's `script`, in which `$0` is chartroom.
fn shell(folder: &Folder, script: &str) -> Output {
    let mut command = Command::new("sh");
    command.args(["-c", script]).arg(Tool::chartroom(4).program).current_dir(folder.path());
    command.env("KUBECONFIG", "/dev/null").output().unwrap()
}

#[test]
fn a_failed_write_leaves_the_earlier_file_and_nothing_else() {
    let folder = with_values("north");
    let contents =
        || -> Vec<_> { files_under(folder.path()).into_iter().map(|it| (fs::read(&it).unwrap(), it)).collect() };
    for line in [
        &format!("{REVIEW} review.json"),
        &format!("{REVIEW} private.json --review-secrets"),
        "template chart -f values.yaml --output-dir out",
    ] {
        assert!(shell(&folder, &format!("\"$0\" {line}")).status.success(), "{line}");
        let before = contents();
        let failed = shell(&folder, &format!("trap '' XFSZ; ulimit -f 2; \"$0\" {line}"));
        assert_eq!(failed.status.code(), Some(1), "{line}");
        assert!(String::from_utf8_lossy(&failed.stderr).contains("cannot write"), "{failed:?}");
        assert!(contents() == before, "{line}");
    }
}

#[test]
fn links_and_permissions_stay() {
    let folder = with_values("north");
    let real = folder.path().join("kept/review.json");
    folder.write("kept/review.json", b"old");
    symlink("kept/review.json", folder.path().join("link.json")).unwrap();
    for (flag, mode) in [("", 0o640), ("--review-secrets", 0o600)] {
        fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
        assert_eq!(Tool::chartroom(4).run(&folder, &format!("{REVIEW} link.json {flag}")).status, Some(0));
        assert!(folder.path().join("link.json").is_symlink() && fs::read_to_string(&real).unwrap().contains("north"));
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, mode);
    }
}

#[test]
fn standard_output_is_written_to_and_not_replaced() {
    let folder = with_values("north");
    // A link of the test's own stands in for /dev/stdout, which leads to the same place.
    symlink("/dev/fd/1", folder.path().join("stdout")).unwrap();
    for redirection in ["", "> printed; cat printed"] {
        let printed =
            String::from_utf8(shell(&folder, &format!("\"$0\" {REVIEW} stdout {redirection}")).stdout).unwrap();
        assert!(printed.contains("No changes.") && printed.contains("north north"), "{printed}");
    }
    let refused = Tool::chartroom(4).run(&folder, &format!("{REVIEW} stdout --review-secrets"));
    assert!(refused.stderr.contains("not a regular file"), "{refused:?}");
}
