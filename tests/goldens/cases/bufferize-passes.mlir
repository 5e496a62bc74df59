// RUN: --eliminate-empty-tensors
// RUN: --empty-tensor-to-alloc-tensor
// RUN: --one-shot-bufferize=bufferize-function-boundaries --canonicalize
// RUN: --eliminate-empty-tensors --one-shot-bufferize=bufferize-function-boundaries --buffer-deallocation-pipeline --canonicalize

func.func @patch(%image: tensor<8xf32>, %x: f32, %at: index) -> (tensor<8xf32>, f32) {
  %empty = tensor.empty() : tensor<2xf32>
  %filled = linalg.fill ins(%x : f32) outs(%empty : tensor<2xf32>) -> tensor<2xf32>
  %patched = tensor.insert_slice %filled into %image[3] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %spare = tensor.empty() : tensor<4xf32>
  %poked = tensor.insert %x into %spare[%at] : tensor<4xf32>
  %first = arith.constant 0 : index
  %peeked = tensor.extract %poked[%first] : tensor<4xf32>
  return %patched, %peeked : tensor<8xf32>, f32
}
