//! Whether a live object is ready, by the conventions of Kubernetes' kstatus, which Helm 4 follows.

use serde_json::Value;

use crate::object::{CRD, items, text};

/// What is waited for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    /// The object works. A Job need only have started.
    Ready,
    /// The same, but a Job has to complete.
    ReadyWithJobs,
    /// The object works by the rules of Helm 3.
    LegacyReady,
    /// A Job or a Pod has run to its end.
    Finished,
    /// The object is deleted.
    Gone,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum State {
    Reached,
    Pending(String),
    Failed(String),
}

pub(crate) fn state(goal: Goal, live: Option<&Value>) -> State {
    let Some(live) = live else {
        return if goal == Goal::Gone { State::Reached } else { State::Pending("Resource not found".into()) };
    };
    let object = Live(live);
    let outcome = match (goal, object.kind()) {
        (Goal::Gone, _) => pending("Resource scheduled for deletion"),
        (Goal::Finished | Goal::ReadyWithJobs, ("batch", "Job")) => object.job_completed(),
        (Goal::Finished, ("", "Pod")) => object.pod_succeeded(),
        (Goal::Finished, _) => Ok(()),
        (_, ("apps", "Deployment")) if live["spec"]["paused"] == true => Ok(()),
        _ => object.is_observed().and_then(|()| object.is_ready()),
    };
    outcome.err().unwrap_or(State::Reached)
}

pub(crate) type Check = Result<(), State>;

pub(crate) fn pending(why: impl Into<String>) -> Check {
    Err(State::Pending(why.into()))
}

pub(crate) fn failed(why: impl Into<String>) -> Check {
    Err(State::Failed(why.into()))
}

pub(crate) struct Live<'a>(pub &'a Value);

impl Live<'_> {
    /// With its group first.
    pub fn kind(&self) -> (&str, &str) {
        (text(&self.0["apiVersion"]).split_once('/').map_or("", |(group, _)| group), text(&self.0["kind"]))
    }

    pub fn count(&self, field: &str) -> i64 {
        self.0["status"][field].as_i64().unwrap_or(0)
    }

    pub fn replicas(&self) -> i64 {
        self.0["spec"]["replicas"].as_i64().unwrap_or(1)
    }

    fn phase(&self) -> &str {
        text(&self.0["status"]["phase"])
    }

    pub fn condition(&self, name: &str) -> &Value {
        items(&self.0["status"]["conditions"]).iter().find(|it| it["type"] == name).unwrap_or(&Value::Null)
    }

    pub fn holds(&self, condition: &str) -> bool {
        self.condition(condition)["status"] == "True"
    }

    /// Each of the status `fields`, under its label, must have reached `wanted`.
    pub fn reaches(&self, wanted: i64, fields: &[(&str, &str)]) -> Check {
        let short = fields.iter().find(|(_, field)| self.count(field) < wanted);
        short.map_or(Ok(()), |(label, field)| pending(format!("{label}: {}/{wanted}", self.count(field))))
    }

    fn has_no_surplus(&self) -> Check {
        let surplus = self.count("replicas") - self.replicas();
        if surplus > 0 { pending(format!("Pending termination: {surplus}")) } else { Ok(()) }
    }

    /// What holds for every kind.
    fn is_observed(&self) -> Check {
        let metadata = &self.0["metadata"];
        let generations = metadata["generation"].as_i64().zip(self.0["status"]["observedGeneration"].as_i64());
        if !metadata["deletionTimestamp"].is_null() {
            pending("Resource scheduled for deletion")
        } else if let Some((latest, seen)) = generations.filter(|(latest, seen)| latest != seen) {
            pending(format!(
                "{} generation is {latest}, but latest observed generation is {seen}",
                text(&self.0["kind"])
            ))
        } else if self.holds("Reconciling") {
            pending(text(&self.condition("Reconciling")["message"]))
        } else if self.holds("Stalled") {
            failed(text(&self.condition("Stalled")["message"]))
        } else {
            Ok(())
        }
    }

    pub fn is_ready(&self) -> Check {
        let spec = &self.0["spec"];
        match self.kind() {
            ("apps", "Deployment") => self.deployment(),
            ("apps", "StatefulSet") => self.stateful_set(),
            ("apps", "DaemonSet") => self.daemon_set(),
            ("apps", "ReplicaSet") => {
                let fields = [
                    ("Labelled", "fullyLabeledReplicas"),
                    ("Available", "availableReplicas"),
                    ("Ready", "readyReplicas"),
                ];
                self.reaches(self.replicas(), &fields).and_then(|()| self.has_no_surplus())
            }
            ("batch", "Job") => match self.job_completed() {
                Err(State::Pending(_)) if self.0["status"]["startTime"].is_null() => pending("Job not started"),
                Err(State::Pending(_)) => Ok(()),
                ended => ended,
            },
            ("", "Pod") => self.pod(),
            ("", "PersistentVolumeClaim") if self.phase() != "Bound" => {
                pending(format!("PVC is not Bound. phase: {}", self.phase()))
            }
            ("", "Service") if spec["type"] == "LoadBalancer" && text(&spec["clusterIP"]).is_empty() => {
                pending("ClusterIP not set. Service type: LoadBalancer")
            }
            ("apiextensions.k8s.io", CRD) => match self.condition("NamesAccepted") {
                names if names["status"] == "False" => failed(text(&names["message"])),
                _ if self.holds("Established") => Ok(()),
                _ => pending("Install in progress"),
            },
            _ => match self.condition("Ready") {
                ready if ready["status"] == "False" || ready["status"] == "Unknown" => pending(text(&ready["message"])),
                _ => Ok(()),
            },
        }
    }

    fn deployment(&self) -> Check {
        let progress = self.condition("Progressing");
        if progress["reason"] == "ProgressDeadlineExceeded" {
            return failed("Progress deadline exceeded");
        }
        self.reaches(self.replicas(), &[("Replicas", "replicas"), ("Updated", "updatedReplicas")])?;
        self.has_no_surplus()?;
        self.reaches(self.replicas(), &[("Available", "availableReplicas"), ("Ready", "readyReplicas")])?;
        // With no deadline, the controller does not report progress.
        let reports_progress =
            self.0["spec"]["progressDeadlineSeconds"].as_i64().is_some_and(|it| it < i32::MAX.into());
        if reports_progress && !(self.holds("Progressing") && progress["reason"] == "NewReplicaSetAvailable") {
            return pending("ReplicaSet not Available");
        }
        if self.holds("Available") { Ok(()) } else { pending("Deployment not Available") }
    }

    fn stateful_set(&self) -> Check {
        let strategy = &self.0["spec"]["updateStrategy"];
        let status = &self.0["status"];
        if strategy["type"] == "OnDelete" {
            return Ok(());
        }
        self.reaches(self.replicas(), &[("Replicas", "replicas"), ("Ready", "readyReplicas")])?;
        self.has_no_surplus()?;
        if let Some(partition) = strategy["rollingUpdate"]["partition"].as_i64() {
            return self.reaches(self.replicas() - partition, &[("updated", "updatedReplicas")]);
        }
        self.reaches(self.replicas(), &[("current", "currentReplicas")])?;
        let is_rolled_out = status["currentRevision"] == status["updateRevision"];
        if is_rolled_out { Ok(()) } else { pending("Waiting for updated revision to match current") }
    }

    fn daemon_set(&self) -> Check {
        if self.0["status"]["observedGeneration"].is_null() {
            return pending("DaemonSet status.observedGeneration not found");
        }
        let fields = [
            ("Current", "currentNumberScheduled"),
            ("Updated", "updatedNumberScheduled"),
            ("Available", "numberAvailable"),
            ("Ready", "numberReady"),
        ];
        self.reaches(self.count("desiredNumberScheduled"), &fields)
    }

    fn pod(&self) -> Check {
        let containers = items(&self.0["status"]["containerStatuses"]).iter();
        let crashing = containers.filter(|it| it["state"]["waiting"]["reason"] == "CrashLoopBackOff");
        let crashing: Vec<_> = crashing.map(|it| text(&it["name"])).collect();
        match self.phase() {
            "Succeeded" | "Failed" => Ok(()),
            "Running" if self.holds("Ready") => Ok(()),
            "Running" if !crashing.is_empty() => {
                failed(format!("Containers in CrashLoop state: {}", crashing.join(",")))
            }
            "Running" => pending("Pod is running but is not Ready"),
            _ => pending("Pod is in the Pending phase"),
        }
    }

    fn job_completed(&self) -> Check {
        let spec = &self.0["spec"];
        if self.holds("Failed") {
            let completions = spec["completions"].as_i64().or(spec["parallelism"].as_i64()).unwrap_or(1);
            return failed(format!("Job Failed. failed: {}/{completions}", self.count("failed")));
        }
        if self.holds("Complete") { Ok(()) } else { pending("Job in progress") }
    }

    fn pod_succeeded(&self) -> Check {
        match self.phase() {
            "Succeeded" => Ok(()),
            "Failed" => failed(format!("pod {} failed", text(&self.0["metadata"]["name"]))),
            _ => pending("Pod in progress"),
        }
    }
}
