package sparkruns

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// Rerun asks the reconciler to run an application again.
func (c *Client) Rerun(ctx context.Context, name string) error {
	app := &v1beta2.SparkApplication{}
	if err := c.get(ctx, applications, name, app); err != nil {
		return err
	}
	switch {
	case !sparksubmit.RunsHere(&app.Spec):
		return fmt.Errorf("%s is managed by %s, so Usher cannot run it: delete it and create it again", name, *app.Spec.ManagedBy)
	case sparksubmit.Queued(app) && sparksubmit.Finished(app.Status):
		return fmt.Errorf("%s cannot run again, because %s", name, sparksubmit.QuotaReleased)
	case sparksubmit.Killed(app):
		return fmt.Errorf("%s is kept from running by a label: first run `kubectl -n %s label sparkapp %[1]s %[3]s-`", name, c.namespace, v1beta2.LabelApplicationState)
	}
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %q}}}`, v1beta2.AnnotationRerun, time.Now().UTC().Format(time.RFC3339Nano))
	if err := c.spark.Patch(types.MergePatchType).Namespace(c.namespace).Resource(applications).Name(name).Body(patch).Do(ctx).Error(); err != nil {
		return fmt.Errorf("annotating %s: %w", name, err)
	}
	switch {
	case app.Status.AppState.State != v1beta2.NewState && !runByUsher(app):
		c.note("Warning: Usher has not run %s, and the Spark operator ignores this request", name)
	case ptr.Deref(app.Spec.Suspend, false):
		c.note("Warning: %s is suspended, and runs once spec.suspend is false", name)
	case sparksubmit.HasDriver(app.Status):
		c.note("Warning: this stops the current driver of %s", name)
	}
	return nil
}

// Run starts a run of a schedule now, and returns its name. Unless forced, it overlaps no run where the schedule would not.
func (c *Client) Run(ctx context.Context, name string, force bool) (string, error) {
	schedule := &v1beta2.ScheduledSparkApplication{}
	if err := c.get(ctx, schedules, name, schedule); err != nil {
		return "", err
	}
	if policy := schedule.Spec.ConcurrencyPolicy; !force && (policy == v1beta2.ConcurrencyForbid || policy == v1beta2.ConcurrencyReplace) {
		var runs v1beta2.SparkApplicationList
		err := c.spark.Get().Namespace(c.namespace).Resource(applications).Param("labelSelector", v1beta2.LabelScheduledAppName+"="+name).Do(ctx).Into(&runs)
		if err != nil {
			return "", fmt.Errorf("listing the runs of %s: %w", name, err)
		}
		if i := slices.IndexFunc(runs.Items, func(run v1beta2.SparkApplication) bool { return !sparksubmit.Finished(run.Status) }); i >= 0 {
			return "", fmt.Errorf("%s has not finished, and spec.concurrencyPolicy is %s: wait for it, or pass --force to run beside it", runs.Items[i].Name, policy)
		}
	}
	run := sparksubmit.ScheduledRun(schedule)
	// The name holds no time, so the run is not taken for that of a tick.
	run.GenerateName = name + "-manual-"
	owner := metav1.NewControllerRef(schedule, v1beta2.GroupVersion.WithKind(v1beta2.ScheduledSparkApplicationKind))
	// Some clusters demand a further permission for this.
	owner.BlockOwnerDeletion = nil
	run.OwnerReferences = []metav1.OwnerReference{*owner}
	if err := c.spark.Post().Namespace(c.namespace).Resource(applications).Body(run).Do(ctx).Into(run); err != nil {
		return "", fmt.Errorf("creating a run of %s: %w", name, err)
	}
	return run.Name, nil
}

// runByUsher relies on a field that the Spark operator does not write.
func runByUsher(app *v1beta2.SparkApplication) bool { return app.Status.SpecHash != "" }
