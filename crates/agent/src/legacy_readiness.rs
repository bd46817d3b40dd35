//! Whether a live object is ready by the rules of Helm 3, which Helm 4 keeps as `--wait=legacy`. They know a few
//! built-in kinds, allow for `maxUnavailable`, and wait for a load balancer's address.

use serde_json::Value;

use crate::object::{CRD, entries_mut, items, text};
use crate::readiness::{Check, Live, State, failed, pending};
use crate::resource::escaped;
use crate::{Cluster, Result};

impl Cluster {
    pub(crate) fn legacy_state(&self, json: &Value) -> Result<State> {
        let live = Live(json);
        let spec = &json["spec"];
        let check = match live.kind() {
            ("", "Pod") if !live.holds("Ready") => pending("Pod is not Ready"),
            ("", "Service") => service(json),
            ("", "PersistentVolumeClaim") => live.is_ready(),
            ("apiextensions.k8s.io", CRD) if live.condition("NamesAccepted")["status"] != "False" => live.is_ready(),
            ("batch", "Job") => job(&live),
            ("apps", "Deployment") if spec["paused"] == true => Ok(()),
            ("apps", "Deployment") => deployment(&live, &self.selected(json, "/apis/apps/v1", "replicasets")?),
            ("apps", "DaemonSet") => is_seen(json).and_then(|()| daemon_set(&live)),
            ("apps", "StatefulSet") => is_seen(json).and_then(|()| stateful_set(&live)),
            ("apps", "ReplicaSet") | ("", "ReplicationController") => {
                let pods = self.selected(json, "/api/v1", "pods")?;
                let unready = pods.iter().filter(|pod| !Live(pod).holds("Ready")).count();
                is_seen(json).and(if unready > 0 { pending(format!("Pods not Ready: {unready}")) } else { Ok(()) })
            }
            _ => Ok(()),
        };
        Ok(check.err().unwrap_or(State::Reached))
    }

    /// The objects of one kind that a workload's selector matches.
    fn selected(&self, workload: &Value, root: &str, plural: &str) -> Result<Vec<Value>> {
        let selector = &workload["spec"]["selector"];
        let labels = if workload["kind"] == "ReplicationController" { selector } else { &selector["matchLabels"] };
        let equalities = labels.as_object().into_iter().flatten().map(|(key, value)| format!("{key}={}", text(value)));
        let expressions = items(&selector["matchExpressions"]).iter().map(|it| {
            let key = text(&it["key"]);
            let values = items(&it["values"]).iter().map(text).collect::<Vec<_>>();
            match text(&it["operator"]) {
                "Exists" => key.to_owned(),
                "DoesNotExist" => format!("!{key}"),
                operator => format!("{key} {} ({})", operator.to_lowercase(), values.join(",")),
            }
        });
        let terms = equalities.chain(expressions).collect::<Vec<_>>().join(",");
        let path = format!("{root}/namespaces/{}/{plural}", escaped(text(&workload["metadata"]["namespace"])));
        Ok(items(&self.list(&path, &format!("&labelSelector={}", escaped(&terms)))?["items"]).to_vec())
    }
}

fn is_seen(workload: &Value) -> Check {
    let is_seen = workload["status"]["observedGeneration"] == workload["metadata"]["generation"];
    if is_seen { Ok(()) } else { pending("Its controller has not seen the latest generation") }
}

fn service(service: &Value) -> Check {
    let spec = &service["spec"];
    let has_address =
        !items(&spec["externalIPs"]).is_empty() || service["status"]["loadBalancer"]["ingress"].is_array();
    if spec["type"] == "LoadBalancer" && !has_address { pending("The load balancer has no address") } else { Ok(()) }
}

fn job(job: &Live) -> Check {
    let wanted = |field: &str| job.0["spec"][field].as_i64().unwrap_or(0);
    if job.count("failed") > wanted("backoffLimit") {
        return failed("Job Failed");
    }
    job.reaches(wanted("completions"), &[("Succeeded", "succeeded")])
}

fn deployment(deployment: &Live, replica_sets: &[Value]) -> Check {
    let pods = |workload: &Value| {
        let mut template = workload["spec"]["template"].clone();
        entries_mut(&mut template["metadata"]["labels"]).remove("pod-template-hash");
        template
    };
    let is_owner = |owner: &Value| owner["controller"] == true && owner["uid"] == deployment.0["metadata"]["uid"];
    let is_new = |set: &&Value| {
        items(&set["metadata"]["ownerReferences"]).iter().any(is_owner) && pods(set) == pods(deployment.0)
    };
    let Some(newest) = replica_sets.iter().find(is_new) else { return pending("The new ReplicaSet is not there yet") };
    is_seen(deployment.0).and(is_seen(newest))?;
    let limits = &deployment.0["spec"]["strategy"]["rollingUpdate"];
    let replicas = deployment.replicas();
    let spare = match [("maxSurge", f64::ceil as Rounding), ("maxUnavailable", f64::floor)]
        .map(|(limit, round)| share(&limits[limit], replicas, round))
    {
        // A rollout has to be able to move.
        [0, 0] if limits.is_object() => 1,
        [_, unavailable] => unavailable,
    };
    Live(newest).reaches(replicas - spare, &[("Ready", "readyReplicas")])
}

fn daemon_set(set: &Live) -> Check {
    let strategy = &set.0["spec"]["updateStrategy"];
    let desired = set.count("desiredNumberScheduled");
    if strategy["type"] != "RollingUpdate" {
        return Ok(());
    }
    set.reaches(desired, &[("Updated", "updatedNumberScheduled")])?;
    let spare = share(&strategy["rollingUpdate"]["maxUnavailable"], desired, f64::ceil);
    set.reaches(desired - spare, &[("Ready", "numberReady")])
}

fn stateful_set(set: &Live) -> Check {
    let strategy = &set.0["spec"]["updateStrategy"];
    let status = &set.0["status"];
    if strategy["type"] != "RollingUpdate" {
        return Ok(());
    }
    let partition = strategy["rollingUpdate"]["partition"].as_i64().unwrap_or(0);
    set.reaches(set.replicas() - partition, &[("Updated", "updatedReplicas")])?;
    if set.count("readyReplicas") != set.replicas() {
        return pending(format!("Ready: {}/{}", set.count("readyReplicas"), set.replicas()));
    }
    let is_rolled_out = partition > 0 || status["currentRevision"] == status["updateRevision"];
    if is_rolled_out { Ok(()) } else { pending("Waiting for updated revision to match current") }
}

type Rounding = fn(f64) -> f64;

/// A number, or a percentage of `total`.
fn share(limit: &Value, total: i64, round: Rounding) -> i64 {
    let percent = text(limit).strip_suffix('%').and_then(|digits| digits.parse::<f64>().ok());
    limit.as_i64().or(percent.map(|percent| round(percent * total as f64 / 100.0) as i64)).unwrap_or(0)
}
