//! The driver, data in and data out.

mod consequences;
mod released;
mod renders;
mod reviews;
mod sharing;

use std::rc::Rc;

use chartroom_chart::Chart;
use chartroom_model::{Files, NamedFile, RenderEnv, Setting, ValuesSpec};
use chartroom_session::load_spec_files;
use chartroom_value::HelmVersion;

const CONFIG_MAP: &str = "\
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
  labels: {app.kubernetes.io/instance: {{ .Release.Name }}}
data:
  size: {{ required \"give a size\" .Values.size | quote }}
";

fn env() -> RenderEnv {
    RenderEnv::fixed(std::array::from_fn(|index| 100 + index as u8), 1_800_000_000)
}

fn files(version: &str) -> Files {
    let metadata = format!("apiVersion: v2\nname: shop\nversion: {version}\n");
    let texts = [("Chart.yaml", &*metadata), ("values.yaml", "size: 1\n"), ("templates/map.yaml", CONFIG_MAP)];
    texts.into_iter().map(|(path, text)| (path.into(), text.as_bytes().to_vec().into())).collect()
}

fn load(files: &Files, helm: HelmVersion) -> Rc<Chart> {
    load_spec_files(files, None, helm).map_err(|failure| failure.explain(true)).unwrap()
}

/// A file `mine.yaml` with this text, and these flags.
fn values(text: &str, flags: &str) -> ValuesSpec {
    ValuesSpec {
        files: vec![NamedFile::text("mine.yaml", text.to_owned())],
        settings: Setting::from_command_line(flags).unwrap(),
        set_files: Vec::new(),
    }
}
