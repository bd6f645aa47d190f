// Only the func, arith, scf and memref dialects, in spellings that every supported MLIR version parses.

!strided = memref<?x?xf32, strided<[?, ?], offset: ?>>
!vector = memref<?xf32, strided<[?], offset: ?>>

func.func @copy_strided(%from: !strided, %to: !strided) attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %from, %c0 : !strided
  %columns = memref.dim %from, %c1 : !strided
  scf.for %i = %c0 to %rows step %c1 {
    scf.for %j = %c0 to %columns step %c1 {
      %value = memref.load %from[%i, %j] : !strided
      memref.store %value, %to[%i, %j] : !strided
    }
  }
  return
}

func.func @load_plain(%x: memref<?x?xf32>, %i: index, %j: index) -> f32 attributes {llvm.emit_c_interface} {
  %value = memref.load %x[%i, %j] : memref<?x?xf32>
  return %value : f32
}

func.func @increment(%x: memref<i64>) attributes {llvm.emit_c_interface} {
  %one = arith.constant 1 : i64
  %old = memref.load %x[] : memref<i64>
  %new = arith.addi %old, %one : i64
  memref.store %new, %x[] : memref<i64>
  return
}

// The large alignment sets `aligned` apart from `allocated`.
func.func @duplicate(%x: !strided) -> memref<?x?xf32> attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %x, %c0 : !strided
  %columns = memref.dim %x, %c1 : !strided
  %result = memref.alloc(%rows, %columns) {alignment = 4096} : memref<?x?xf32>
  %to = memref.cast %result : memref<?x?xf32> to !strided
  func.call @copy_strided(%x, %to) : (!strided, !strided) -> ()
  return %result : memref<?x?xf32>
}

func.func @duplicate_and_count(%x: !strided) -> (memref<?x?xf32>, memref<i64>) attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %duplicate = func.call @duplicate(%x) : (!strided) -> memref<?x?xf32>
  %rows = memref.dim %x, %c0 : !strided
  %value = arith.index_cast %rows : index to i64
  %count = memref.alloc() : memref<i64>
  memref.store %value, %count[] : memref<i64>
  return %duplicate, %count : memref<?x?xf32>, memref<i64>
}

func.func @duplicate_twice(%x: !strided) -> (memref<?x?xf32>, memref<?x?xf32>) attributes {llvm.emit_c_interface} {
  %duplicate = func.call @duplicate(%x) : (!strided) -> memref<?x?xf32>
  return %duplicate, %duplicate : memref<?x?xf32>, memref<?x?xf32>
}

func.func @tail(%x: !vector) -> !vector attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = memref.dim %x, %c0 : !vector
  %rest = arith.subi %size, %c1 : index
  %view = memref.subview %x[%c1] [%rest] [%c1] : !vector to !vector
  return %view : !vector
}

memref.global "private" constant @primes : memref<3xi32> = dense<[2, 3, 5]>

func.func @get_primes() -> memref<3xi32> attributes {llvm.emit_c_interface} {
  %primes = memref.get_global @primes : memref<3xi32>
  return %primes : memref<3xi32>
}

func.func @rank_of(%x: memref<*xf32>) -> index attributes {llvm.emit_c_interface} {
  %rank = memref.rank %x : memref<*xf32>
  return %rank : index
}

func.func @duplicate_unranked(%x: memref<*xf32>) -> memref<*xf32> attributes {llvm.emit_c_interface} {
  %ranked = memref.cast %x : memref<*xf32> to !strided
  %duplicate = func.call @duplicate(%ranked) : (!strided) -> memref<?x?xf32>
  %result = memref.cast %duplicate : memref<?x?xf32> to memref<*xf32>
  return %result : memref<*xf32>
}
