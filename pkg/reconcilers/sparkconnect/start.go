package sparkconnect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/internal/spark/defaults"
	"github.com/usher/usher/internal/spark/quota"
	"github.com/usher/usher/internal/spark/sparkpod"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// build returns the objects of a new server.
func (r *reconciler) build(ctx context.Context, p *plan) (*sparksubmit.Submission, error) {
	app := sparksubmit.ServerApplication(p.connect)
	if err := sparksubmit.CheckNamespace(app.Namespace, r.OwnNamespace); err != nil {
		return nil, err
	}
	provider := defaults.Provider{Cluster: r.Defaults, Reader: r.Live}
	base, err := provider.For(ctx, app.Namespace)
	if err != nil {
		return nil, err
	}
	var input sparksubmit.Input
	if input.SparkConfigMap, err = provider.SparkConfigMap(ctx, app, base); err != nil {
		return nil, err
	}
	app = sparksubmit.Merge(app, base, input.SparkConfigMap)
	if input.SubmissionID, err = nextSubmission(p.connect, app, input.SparkConfigMap); err != nil {
		return nil, err
	}
	server, err := sparksubmit.Build(app, input)
	if err != nil {
		return nil, err
	}
	asked := p.connect.Spec.Server.Service
	// One that was stored before a restriction runs without what it may not have.
	if denied := r.Addons.CheckServerService(asked, field.NewPath("spec", "server", "service")); len(denied) > 0 {
		server.Warnings = append(server.Warnings, "is not exposed as it asks: "+fielderrors.Join(denied).Error())
	}
	server.Service = r.Addons.ServerService(server.Service, asked)
	metav1.SetMetaDataAnnotation(&server.Service.ObjectMeta, sparkpod.SpecAnnotation, p.serviceHash)
	metav1.SetMetaDataAnnotation(&server.Driver.ObjectMeta, sparkpod.SpecAnnotation, p.podHash)
	return server, nil
}

// nextSubmission is new for each server, and stays the same until that is created or what it is built from changes.
// So whoever takes over a start that was interrupted finds its objects.
func nextSubmission(connect *v1alpha1.SparkConnect, merged *v1beta2.SparkApplication, sparkConfigMap *corev1.ConfigMap) (string, error) {
	hash, err := sparksubmit.Hash(&merged.Spec)
	waiting := ptr.Deref(meta.FindStatusCondition(connect.Status.Conditions, v1alpha1.ConditionWaiting), metav1.Condition{})
	seed := fmt.Appendln(nil, connect.UID, connect.Labels, hash, ptr.Deref(sparkConfigMap, corev1.ConfigMap{}).ResourceVersion, waiting.LastTransitionTime.Unix())
	return uuid.NewSHA1(uuid.NameSpaceOID, seed).String(), err
}

// start creates the pod last, so that if it exists, all that it needs does. What an earlier server or attempt left is deleted first.
func (r *reconciler) start(ctx context.Context, p *plan) error {
	server, err := r.build(ctx, p)
	if err != nil {
		return err
	}
	existing := sets.New[string]()
	for _, kind := range []string{"ConfigMap", "PersistentVolumeClaim"} {
		err := r.deleteOwned(ctx, p.connect, kind, func(object metav1.Object) bool {
			current := object.GetLabels()[v1beta2.LabelSubmissionID] == server.Driver.Labels[v1beta2.LabelSubmissionID]
			if current {
				existing.Insert(object.GetName())
			}
			return current
		})
		if err != nil {
			return err
		}
	}
	if err := r.expose(ctx, p, server.Service); err != nil {
		return err
	}
	defer r.Admitting.Wait(p.connect.Namespace)()
	if err := r.checkRoom(ctx, p.connect, server); err != nil {
		return err
	}
	var objects []client.Object
	for _, configMap := range server.ConfigMaps {
		objects = append(objects, configMap)
	}
	for _, claim := range server.Claims {
		objects = append(objects, claim)
	}
	objects = slices.DeleteFunc(objects, func(object client.Object) bool { return existing.Has(object.GetName()) })
	for _, object := range append(objects, server.Driver) {
		if err := r.create(ctx, object); err != nil {
			return err
		}
	}
	p.started(server.Driver, server.Warnings)
	return nil
}

// checkRoom fails unless the quotas have room for the server and its first executors, and no older application waits for them.
func (r *reconciler) checkRoom(ctx context.Context, connect *v1alpha1.SparkConnect, server *sparksubmit.Submission) error {
	gang, quotas, err := r.inspector.Size(ctx, server)
	if err := cmp.Or(err, gang.TooLarge(quotas)); err != nil {
		return err
	}
	// These may exist already, and would be counted twice.
	maps.DeleteFunc(gang.Driver.Each, func(name corev1.ResourceName, _ resource.Quantity) bool { return quota.BesidePods(name) })
	limiting := sets.New(gang.Limiting(quotas)...)
	if limiting.Len() == 0 {
		return nil
	}
	var apps v1beta2.SparkApplicationList
	if err := r.Client.List(ctx, &apps, client.InNamespace(connect.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return fmt.Errorf("listing the queue: %w", err)
	}
	if slices.ContainsFunc(apps.Items, func(app v1beta2.SparkApplication) bool {
		return app.Status.Queue != nil && limiting.HasAny(app.Status.Queue.ResourceQuotas...) && app.CreationTimestamp.Before(&connect.CreationTimestamp)
	}) {
		return roomError{fmt.Errorf("waiting for room in the ResourceQuota %s, behind older applications", strings.Join(sets.List(limiting), " and "))}
	}
	short, err := r.inspector.Lacking(ctx, server.Driver, gang)
	if short != nil {
		return roomError{fmt.Errorf("waiting for room for the server and its first executors, which need %s", short)}
	}
	return err
}
