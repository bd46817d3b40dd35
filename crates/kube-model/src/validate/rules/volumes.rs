//! The volumes of a pod, and the sources that they share with PersistentVolumes.

use super::metadata::labels_and_annotations;
use crate::json::items;
use crate::validate::field::{Field, unique};
use crate::validate::formats::{Format, has_backstep};

const MAX_MODE: i64 = 0o777;

pub(super) fn check(field: &Field, type_name: &str) {
    let is_ours = type_name.contains("Volume") || type_name.ends_with("Projection") || type_name == "KeyToPath";
    if !is_ours || is_replaced(field) {
        return;
    }
    if let Some(names) = required_fields(type_name) {
        field.requires(names);
    }
    if matches!(
        type_name,
        "SecretVolumeSource" | "ConfigMapVolumeSource" | "DownwardAPIVolumeSource" | "ProjectedVolumeSource"
    ) {
        field.get("defaultMode").between(0, MAX_MODE);
    }
    match type_name {
        "Volume" => {
            field.get("name").required().format(Format::DnsLabel);
            one_source(field, |name| name != "name");
        }
        "KeyToPath" => _ = file(field.requires("key")),
        "DownwardAPIVolumeFile" => _ = file(field.exactly_one_of("fieldRef resourceFieldRef")),
        "EmptyDirVolumeSource" => _ = field.get("sizeLimit").not_negative(),
        "HostPathVolumeSource" | "LocalVolumeSource" => {
            let path = field.get("path");
            path.required().refuse_if(has_backstep(path.text()), "It must not lead to a parent folder.");
        }
        "NFSVolumeSource" => {
            _ = field.get("path").refuse_if(!field.get("path").text().starts_with('/'), "It must be an absolute path.")
        }
        "GitRepoVolumeSource" => _ = field.get("directory").format(Format::RelativePath),
        "GCEPersistentDiskVolumeSource" | "AWSElasticBlockStoreVolumeSource" => {
            _ = field.get("partition").between(0, 255)
        }
        "ISCSIVolumeSource" | "ISCSIPersistentVolumeSource" => {
            field.get("lun").between(0, 255);
            let name = field.get("iqn");
            name.refuse_if(
                !["iqn", "eui", "naa"].iter().any(|start| name.text().starts_with(start)),
                "It must start with `iqn`, `eui` or `naa`.",
            );
        }
        "FCVolumeSource" => _ = field.exactly_one_of("targetWWNs wwids").get("lun").between(0, 255),
        "CSIVolumeSource" => {
            field.get("driver").format(Format::DriverName);
            field.get("nodePublishSecretRef").requires("name").get("name").format(Format::DnsName);
        }
        "CSIPersistentVolumeSource" => {
            field.get("driver").format(Format::DriverName);
            for secret in field.each("controllerPublishSecretRef controllerExpandSecretRef nodePublishSecretRef") {
                secret.requires("name namespace").get("namespace").format(Format::DnsLabel);
                secret.get("name").format(Format::DnsName);
            }
        }
        "ProjectedVolumeSource" => {
            let files = field
                .items_of("sources")
                .flat_map(|source| source.items_of("secret.items configMap.items downwardAPI.items"));
            unique(files.map(|file| file.get("path")));
        }
        "VolumeProjection" => _ = field.at_most_one_of("secret configMap downwardAPI serviceAccountToken"),
        "ServiceAccountTokenProjection" => _ = file(field).get("expirationSeconds").between(600, 1 << 32),
        "PersistentVolumeClaimTemplate" => {
            let metadata = field.get("metadata");
            labels_and_annotations(&metadata);
            for name in metadata.each("name generateName namespace finalizers ownerReferences") {
                name.forbidden_if(true, "in the claim of an ephemeral volume");
            }
        }
        _ => {}
    }
}

/// A StatefulSet replaces a volume that has the name of a claim template.
fn is_replaced(field: &Field) -> bool {
    let object = field.object();
    let has_claims_name = |holder: &Field| {
        let claims = items(&object["spec"]["volumeClaimTemplates"]);
        holder.ancestors().nth(1).is_some_and(|list| list.name() == "volumes")
            && claims.iter().any(|claim| claim["metadata"]["name"] == holder.value["name"])
    };
    object["kind"] == "StatefulSet" && field.ancestors().any(has_claims_name)
}

fn required_fields(type_name: &str) -> Option<&'static str> {
    Some(match type_name {
        "SecretVolumeSource" => "secretName",
        "ConfigMapVolumeSource" | "ConfigMapProjection" | "SecretProjection" => "name",
        "PersistentVolumeClaimVolumeSource" => "claimName",
        "EphemeralVolumeSource" => "volumeClaimTemplate",
        "NFSVolumeSource" => "server path",
        "CSIVolumeSource" | "FlexVolumeSource" | "FlexPersistentVolumeSource" => "driver",
        "CSIPersistentVolumeSource" => "driver volumeHandle",
        "GitRepoVolumeSource" => "repository",
        "GCEPersistentDiskVolumeSource" => "pdName",
        "AWSElasticBlockStoreVolumeSource"
        | "CinderVolumeSource"
        | "CinderPersistentVolumeSource"
        | "PortworxVolumeSource" => "volumeID",
        "ISCSIVolumeSource" | "ISCSIPersistentVolumeSource" => "targetPortal iqn",
        "GlusterfsVolumeSource" | "GlusterfsPersistentVolumeSource" => "endpoints path",
        "RBDVolumeSource" | "RBDPersistentVolumeSource" => "monitors image",
        "CephFSVolumeSource" | "CephFSPersistentVolumeSource" => "monitors",
        "AzureFileVolumeSource" | "AzureFilePersistentVolumeSource" => "secretName shareName",
        "AzureDiskVolumeSource" => "diskName diskURI",
        "VsphereVirtualDiskVolumeSource" => "volumePath",
        "VolumeNodeAffinity" => "required",
        _ => return None,
    })
}

/// Refuses a second among the fields that are sources. Gives whether there is any.
pub(super) fn one_source(holder: &Field, is_source: impl Fn(&str) -> bool) -> bool {
    let mut sources = holder.entries().filter(|(name, _)| is_source(name));
    let Some((first, _)) = sources.next() else { return false };
    sources.for_each(|(_, other)| other.refuse(format!("It cannot be set together with `{first}`.")));
    true
}

fn file<'f, 'a>(file: &'f Field<'a>) -> &'f Field<'a> {
    file.get("mode").between(0, MAX_MODE);
    let path = file.get("path");
    path.required()
        .format(Format::RelativePath)
        .refuse_if(path.text().starts_with(".."), "It must not start with two dots.");
    file
}
