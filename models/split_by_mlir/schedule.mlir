// mlir-opt-22 matmul.before.mlir --transform-preload-library=transform-library-paths=schedule.mlir \
//   --transform-interpreter --canonicalize --cse --mlir-print-local-scope -o matmul.after.mlir
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %point = transform.structured.match ops{["arith.index_cast"]} in %root : (!transform.any_op) -> !transform.any_op
    %parts = transform.structured.split %op after %point {dimension = 0} : !transform.any_op, !transform.any_op
    transform.yield
  }
}
