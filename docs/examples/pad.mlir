func.func @frame(%row: tensor<3xi32>, %edge: i32) -> tensor<5xi32> {
  %framed = tensor.pad %row low[1] high[1] {
  ^bb0(%at: index):
    tensor.yield %edge : i32
  } : tensor<3xi32> to tensor<5xi32>
  return %framed : tensor<5xi32>
}
