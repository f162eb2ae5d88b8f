//go:build record

package tfevent_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/usher/usher/internal/testing/testenv"
)

// writers makes one file as TensorFlow 1 does, with values, and one as TensorFlow 2 does, with tensors.
const writers = `
import glob, os, tempfile
import tensorflow as tf
v1, folder = tf.compat.v1, tempfile.mkdtemp()
pixels = tf.zeros([1, 4, 4, 3], tf.uint8)

writer = tf.summary.create_file_writer(folder + "/tensors")
with writer.as_default():
    for step, loss in enumerate([0.9, 0.5, float("nan"), 0.1]):
        tf.summary.scalar("loss", loss, step)
    tf.summary.image("loss_image", pixels, 0)
    tf.summary.histogram("loss_histogram", [1.0, 2.0], 0, buckets=2)
    tf.summary.text("loss_text", "0.3", 0)
    tf.summary.write("pair", tf.constant([1.0, 2.0]), 0)
    for kind in ["float64", "float16", "bfloat16", "int32", "int64"]:
        tf.summary.write(kind, tf.cast(-2.5, kind), 0)
writer.close()

with tf.Graph().as_default(), v1.Session() as session:
    loss, writer = v1.placeholder(tf.float32), v1.summary.FileWriter(folder + "/values")
    merged = v1.summary.merge([v1.summary.image("picture", tf.zeros([1, 4, 4, 3])), v1.summary.scalar("Loss/train", loss), v1.summary.scalar("zero", 0.0)])
    for step, value in enumerate([0.9, 0.5]):
        writer.add_summary(session.run(merged, {loss: value}), step)
    for kind in ["float32", "float64", "float16", "int32", "int64"]:
        writer.add_summary(v1.Summary(value=[v1.Summary.Value(tag=kind, tensor=tf.make_tensor_proto(-2, kind))]))
    writer.close()

for name in ["tensors", "values"]:
    with open(glob.glob(f"{folder}/{name}/*")[0], "rb") as file, open(f"testdata/{name}.tfevents", "wb") as copy:
        copy.write(file.read())
`

// TestRecord has the real TensorFlow write the files in testdata.
func TestRecord(t *testing.T) {
	python, err := testenv.Tool("tensorflow")
	testenv.Must(t, err)
	command := exec.CommandContext(t.Context(), python, "-c", writers)
	command.Stderr = os.Stderr
	testenv.Must(t, command.Run())
}
