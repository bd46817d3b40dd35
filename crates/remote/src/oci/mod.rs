//! Charts in OCI registries.

mod credentials;
mod session;

use anyhow::{Context, Result, ensure};
use chartroom_chart::choose_version;
use chartroom_template::semver::Version;
use serde::Deserialize;
use session::{MAX_DOCUMENT_SIZE, Session};

use crate::cache::Digest;
use crate::client::{OCI_SCHEME, newest};
use crate::http::Reply;
use crate::{Access, Archive, Client};

const MANIFEST_TYPES: [&str; 2] =
    ["application/vnd.oci.image.manifest.v1+json", "application/vnd.oci.image.index.v1+json"];
const CONFIG_TYPE: &str = "application/vnd.cncf.helm.config.v1+json";
const CHART_TYPES: [&str; 2] = ["application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"];
/// The most manifests that are read in search of the chart behind an index.
const MAX_MANIFESTS: usize = 64;
const MAX_TAG_PAGES: usize = 1000;

/// `oci://HOST/PATH[:TAG][@DIGEST]`
struct Name<'a> {
    host: &'a str,
    path: &'a str,
    tag: &'a str,
    digest: Option<Digest>,
}

impl<'a> Name<'a> {
    fn parse(reference: &'a str) -> Result<Self> {
        let (host, rest) = reference.trim_start_matches(OCI_SCHEME).split_once('/').unwrap_or_default();
        ensure!(!host.contains('@'), "an oci:// reference cannot hold credentials; use --username and --password");
        let (rest, digest) = rest.split_once('@').map_or((rest, None), |(rest, digest)| (rest, Some(digest)));
        let (path, tag) = rest.split_once(':').unwrap_or((rest, ""));
        let is_segment = |segment: &str| {
            segment.starts_with(|c: char| c.is_ascii_alphanumeric())
                && segment.bytes().all(|c| matches!(c, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'_' | b'-'))
        };
        ensure!(
            !host.is_empty() && path.split('/').all(is_segment),
            "invalid reference {reference:?}: expected oci://HOST/PATH in lower case, then any :TAG or @DIGEST"
        );
        Ok(Self { host, path, tag, digest: digest.map(Digest::parse).transpose()? })
    }
}

/// An image manifest has the first two, and an image index the last.
#[derive(Deserialize)]
struct Manifest {
    config: Option<Descriptor>,
    layers: Option<Vec<Descriptor>>,
    manifests: Option<Vec<Descriptor>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Descriptor {
    media_type: String,
    digest: String,
}

pub(crate) fn pull(client: &Client, reference: &str, version: &str, access: &Access) -> Result<Archive> {
    let name = Name::parse(reference)?;
    ensure!(
        version.is_empty() || name.tag.is_empty() || as_tag(version) == as_tag(name.tag),
        "chart reference and version mismatch: {version} is not {}",
        name.tag
    );
    let wanted = if version.is_empty() { name.tag.replace('_', "+") } else { version.into() };
    let mut session = Session::new(client, name.host, name.path, access)?;
    let (target, label) = match &name.digest {
        Some(digest) => {
            check_tag(&mut session, &wanted, digest)?;
            (digest.to_string(), format!("@{digest}"))
        }
        None => {
            let version = choose(client, &mut session, &wanted)?;
            (as_tag(&version), format!(":{version}"))
        }
    };
    let pulled = format!("{}/{}{label}", name.host, name.path);
    let reply = manifest(&mut session, &target)?;
    let announced = reply.header("docker-content-digest").and_then(|digest| Digest::parse(digest).ok());
    if let Some(digest) = name.digest.as_ref().or(announced.as_ref()) {
        digest.verify(&reply.body, &format!("the manifest of {pulled}"))?;
    }
    let layer = chart_layer(&mut session, &reply.body, &pulled)?;
    let data = match client.cached(&layer) {
        Some(data) => data,
        None => {
            let data = session.get(&format!("blobs/{layer}"), "*/*", client.sizes.chart)?.body;
            layer.verify(&data, &pulled)?;
            client.cache(&layer, &data);
            data
        }
    };
    client.note(&format!("Pulled: {pulled}"));
    client.note(&format!("Digest: {}", Digest::of(&reply.body)));
    let chart = name.path.rsplit('/').next().unwrap_or_default();
    Ok(Archive { file_name: format!("{chart}{}.tgz", label.replace(':', "-")), data })
}

pub(crate) fn versions(client: &Client, reference: &str, access: &Access) -> Result<Vec<String>> {
    let name = Name::parse(reference)?;
    tagged_versions(&mut Session::new(client, name.host, name.path, access)?)
}

/// The version that `wanted` means for the chart at `reference`.
pub(crate) fn resolve(client: &Client, reference: &str, wanted: &str, access: &Access) -> Result<String> {
    let name = Name::parse(reference)?;
    choose(client, &mut Session::new(client, name.host, name.path, access)?, wanted)
}

/// Whatever reads as a version, even `1.2`, is a tag. Only the rest are constraints.
fn choose(client: &Client, session: &mut Session<'_>, wanted: &str) -> Result<String> {
    if Version::parse_as(client.helm, wanted).is_ok() {
        return Ok(wanted.into());
    }
    let versions = tagged_versions(session)?;
    let versions: Vec<_> = versions.iter().map(String::as_str).collect();
    let position = choose_version(&versions, wanted, client.helm)?.with_context(|| {
        format!("could not locate a version matching provided version string {wanted:?}{}", newest(&versions))
    })?;
    Ok(versions[position].into())
}

/// Beside a digest, a tag need not exist. If it does, it must agree.
fn check_tag(session: &mut Session<'_>, version: &str, digest: &Digest) -> Result<()> {
    if Version::parse(version).is_ok()
        && let Ok(reply) = manifest(session, &as_tag(version))
    {
        let tagged = Digest::of(&reply.body);
        ensure!(tagged == *digest, "chart reference digest mismatch: {tagged} is not {digest}");
    }
    Ok(())
}

fn manifest(session: &mut Session<'_>, target: &str) -> Result<Reply> {
    session.get(&format!("manifests/{target}"), &MANIFEST_TYPES.join(", "), MAX_DOCUMENT_SIZE)
}

/// The archive's digest. An index may list signatures and images beside the chart; of several charts the last counts.
fn chart_layer(session: &mut Session<'_>, root: &[u8], pulled: &str) -> Result<Digest> {
    let no_chart = || format!("{pulled} is not a Helm chart");
    let mut text = root.to_vec();
    let mut unread = Vec::new();
    for _ in 0..MAX_MANIFESTS {
        let Manifest { config, layers, manifests } = serde_json::from_slice(&text).with_context(no_chart)?;
        if config.is_some_and(|config| config.media_type == CONFIG_TYPE) {
            let layer = layers.iter().flatten().rfind(|layer| CHART_TYPES.contains(&&*layer.media_type));
            let missing = || format!("manifest does not contain a layer with mediatype {}", CHART_TYPES[0]);
            return Digest::parse(&layer.with_context(missing).with_context(no_chart)?.digest);
        }
        unread.extend(manifests.into_iter().flatten().filter(|listed| MANIFEST_TYPES.contains(&&*listed.media_type)));
        let next = unread.pop().with_context(|| format!("could not load config with mediatype {CONFIG_TYPE}"));
        let digest = Digest::parse(&next.with_context(no_chart)?.digest)?;
        text = manifest(session, &digest.to_string())?.body;
        digest.verify(&text, &format!("a manifest of {pulled}"))?;
    }
    anyhow::bail!("{pulled} has no chart among its first {MAX_MANIFESTS} manifests")
}

fn tagged_versions(session: &mut Session<'_>) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Page {
        tags: Option<Vec<String>>,
    }
    let mut versions = Vec::new();
    let mut location = "tags/list".to_owned();
    for _ in 0..MAX_TAG_PAGES {
        let reply = session.get(&location, "application/json", MAX_DOCUMENT_SIZE)?;
        let page: Page = serde_json::from_slice(&reply.body).context("the registry's list of tags is not valid")?;
        versions
            .extend(page.tags.iter().flatten().filter_map(|tag| Version::parse_strict(&tag.replace('_', "+")).ok()));
        let Some((next, _)) = reply.header("link").and_then(|link| link.strip_prefix('<')?.split_once('>')) else {
            versions.sort_by(|a, b| b.cmp(a));
            return Ok(versions.iter().map(Version::to_string).collect());
        };
        location = reply.url.join(next)?.into();
    }
    anyhow::bail!("the registry's list of tags has more than {MAX_TAG_PAGES} pages")
}

/// A tag cannot hold `+`.
fn as_tag(version: &str) -> String {
    version.replace('+', "_")
}
