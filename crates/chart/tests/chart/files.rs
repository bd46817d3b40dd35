use chartroom_chart::{Chart, ErrorKind, File, SizeLimits, flatten, from_folder, pack, unpack};
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::{HELM, files, metadata, render};

fn paths(files: &[File]) -> Vec<&str> {
    files.iter().map(|file| &*file.path).collect()
}

fn packed(path: &str, files: &[File]) -> File {
    File::new(path, &pack("any", files).unwrap())
}

/// An archive with one entry, whose header may say anything.
fn crafted(name: &str, ty: tar::EntryType, data: &[u8]) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_entry_type(ty);
    header.set_size(data.len() as u64);
    header.set_cksum();
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    archive.append(&header, data).unwrap();
    archive.into_inner().unwrap().finish().unwrap()
}

#[test]
fn paths_that_leave_the_chart_are_refused() {
    for (name, words) in [
        ("c/../../x", "parent directory"),
        ("c\\..\\x", "parent directory"),
        ("c//etc/x", "absolute paths"),
        ("c/d:/x", "illegally named"),
        ("x", "outside the base directory"),
        ("Chart.yaml/x", "not in base directory"),
    ] {
        let error = unpack(&crafted(name, tar::EntryType::Regular, b""), SizeLimits::default()).unwrap_err();
        assert!(error.to_string().contains(words), "{name}: {error}");
    }
    assert!(pack("c", &files(&[("../x", "")])).is_err());
}

#[test]
fn a_truncated_archive_is_an_error() {
    let archive = pack("c", &files(&[("a", &(0..999).map(|n| n.to_string()).collect::<String>())])).unwrap();
    for length in [0, 3, 12, archive.len() / 2] {
        assert!(matches!(unpack(&archive[..length], SizeLimits::default()).unwrap_err().kind, ErrorKind::Archive));
    }
}

#[test]
fn sizes_are_limited_in_files_archives_and_all_subcharts_together() {
    let limits = SizeLimits { file: 600, chart: 1000 };
    let is_limit = |error: chartroom_chart::Error| matches!(error.kind, ErrorKind::Limit);
    let large = "x".repeat(601);
    let medium = "x".repeat(550);
    assert!(is_limit(unpack(&pack("c", &files(&[("a", &large)])).unwrap(), limits).unwrap_err()));
    assert!(is_limit(from_folder(files(&[("a", &large)]), limits).unwrap_err()));
    assert!(is_limit(unpack(&pack("c", &files(&[("a", &medium), ("b", &medium)])).unwrap(), limits).unwrap_err()));

    let subchart = files(&[("Chart.yaml", &metadata("sub", "")), ("a", &medium)]);
    let mut chart = files(&[("Chart.yaml", &metadata("top", ""))]);
    chart.push(packed("charts/a.tgz", &subchart));
    assert!(Chart::load(chart.clone(), HELM, limits).is_ok());
    chart.push(packed("charts/b.tgz", &subchart));
    assert!(is_limit(Chart::load(chart, HELM, limits).err().unwrap()));
}

#[test]
fn a_bomb_in_a_header_is_refused() {
    let bomb = crafted("c/x", tar::EntryType::GNULongName, &vec![0; 33 << 20]);
    assert!(matches!(unpack(&bomb, SizeLimits { file: 1, chart: 1 }).unwrap_err().kind, ErrorKind::Limit));
}

#[test]
fn packed_subcharts_become_folders_that_load_alike() {
    let leaf = files(&[("Chart.yaml", &metadata("leaf", "")), ("templates/a.yaml", "a: 1")]);
    let mut middle = files(&[("Chart.yaml", &metadata("middle", ""))]);
    middle.push(packed("charts/leaf-1.tgz", &leaf));
    let mut top = files(&[("Chart.yaml", &metadata("top", "")), ("charts/m/Chart.yaml", &metadata("other", ""))]);
    top.push(packed("charts/m.tgz", &middle));

    let chart = Chart::load(top.clone(), HELM, SizeLimits::default()).unwrap();
    assert_eq!(chart.files(), flatten(top, SizeLimits::default()));
    for chart in [&chart, &chart.reload(chart.files().to_vec(), HELM).unwrap()] {
        let output = &render(chart).outputs[0];
        assert_eq!(output.template, "top/charts/middle/charts/leaf/templates/a.yaml");
        assert_eq!(output.file, "charts/m+1/charts/leaf-1/templates/a.yaml");
    }
}

#[test]
fn a_broken_packed_subchart_stays_in_the_list_and_is_named() {
    let list = flatten(files(&[("Chart.yaml", &metadata("top", "")), ("charts/a.tgz", "junk")]), SizeLimits::default());
    assert_eq!(paths(&list), ["Chart.yaml", "charts/a.tgz"]);
    let error = Chart::load(list, HELM, SizeLimits::default()).err().unwrap();
    assert!(error.to_string().starts_with("error unpacking subchart a.tgz in top: "), "{error}");
    assert_eq!(error.place.unwrap().file, "charts/a.tgz");
}

#[test]
fn a_dropped_folder_is_filtered_and_ordered_like_a_walk() {
    let names = ["crds/a.yaml", "crds/a/b.yaml", "build/deep/x", "templates/.swap"];
    let mut dropped = files(&names.map(|name| (name, "")));
    dropped.push(File::new(".helmignore", b"\xEF\xBB\xBFbuild/\r\n"));
    let kept = from_folder(dropped, SizeLimits::default()).unwrap();
    assert_eq!(paths(&kept), [".helmignore", "crds/a/b.yaml", "crds/a.yaml"]);

    let error = from_folder(files(&[(".helmignore", "a\n**/b")]), SizeLimits::default()).unwrap_err();
    assert_eq!(error.place.unwrap().line, 2);
}
